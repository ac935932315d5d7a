import pandas as pd

from fairrep.report.outputs import output_named
from fairrep.report.tables import write_table
from fairrep.studies.jobs import start_job
from fairrep.studies.names import Names
from fairrep.studies.results import read_points

start_job(snakemake)
write_table(
    output_named(snakemake.wildcards.name).table,
    read_points(snakemake.input.results),
    snakemake.params.plan,
    Names(**snakemake.params.names),
    pd.read_csv(snakemake.input.published),
    snakemake.output,
)
