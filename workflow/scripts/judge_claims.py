import pandas as pd

from fairrep.core.files import write_csv, write_text
from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.numbers import judge_numbers
from fairrep.studies.claims.verdicts import headlines, judge_claims
from fairrep.studies.jobs import start_job
from fairrep.studies.results import SUMMARY, read_points

start_job(snakemake)
tables = [pd.read_csv(file) for file in snakemake.input.tables] or [pd.DataFrame(columns=SUMMARY)]
evidence = Evidence(
    read_points(snakemake.input.points),
    pd.concat(tables),
    *map(pd.read_csv, snakemake.input.sweeps),
)
claims = judge_claims(evidence)
numbers = judge_numbers(
    evidence, *map(pd.read_csv, (snakemake.input.published, snakemake.input.causes))
)
write_csv(snakemake.output.claims, claims)
write_csv(snakemake.output.numbers, numbers)
write_text(snakemake.output.headlines, headlines(claims, numbers))
