from fairrep.data.splits import load_dataset
from fairrep.jobs import start_job
from fairrep.report.projections import draw_projections

start_job(snakemake)
draw_projections(load_dataset(snakemake.input[0])[0], snakemake.output)
