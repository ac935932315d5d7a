import pandas as pd

from fairrep.logs import log_to
from fairrep.report.results import read_points
from fairrep.report.tables import write_table

log_to(snakemake.log[0])
write_table(
    snakemake.wildcards.name,
    read_points(snakemake.input.results),
    snakemake.params.plan,
    pd.read_csv(snakemake.input.published),
    snakemake.output,
)
