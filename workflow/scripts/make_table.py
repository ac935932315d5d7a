import pandas as pd

from fairrep.report.results import read_points
from fairrep.report.tables import write_table
from fairrep.studies.jobs import start_job

start_job(snakemake)
write_table(
    snakemake.wildcards.name,
    read_points(snakemake.input.results),
    snakemake.params.plan,
    pd.read_csv(snakemake.input.published),
    snakemake.output,
)
