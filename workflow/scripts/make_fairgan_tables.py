from fairrep.report.fairgan_tables import write_fairgan_tables
from fairrep.studies.jobs import start_job

start_job(snakemake)
write_fairgan_tables(
    snakemake.input, snakemake.params.runs, snakemake.output.selected, snakemake.output.sweeps
)
