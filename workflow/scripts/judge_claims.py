import pandas as pd

from fairrep.core.files import write_csv
from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.verdicts import judge_claims, judge_numbers
from fairrep.studies.jobs import start_job
from fairrep.studies.results import SUMMARY, read_points

start_job(snakemake)
tables = [pd.read_csv(file) for file in snakemake.input.tables] or [pd.DataFrame(columns=SUMMARY)]
evidence = Evidence(read_points(snakemake.input.points), pd.concat(tables))
write_csv(snakemake.output.claims, judge_claims(evidence))
write_csv(snakemake.output.numbers, judge_numbers(evidence, pd.read_csv(snakemake.input.published)))
