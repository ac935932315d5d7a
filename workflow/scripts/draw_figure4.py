from fairrep.core.splits import load_dataset
from fairrep.report.projections import draw_projections
from fairrep.studies.jobs import start_job

start_job(snakemake)
draw_projections(load_dataset(snakemake.input[0])[0], snakemake.output)
