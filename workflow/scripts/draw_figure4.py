from fairrep.data.splits import load_dataset
from fairrep.logs import log_to
from fairrep.report.projections import draw_projections

log_to(snakemake.log[0])
draw_projections(load_dataset(snakemake.input[0])[0], snakemake.output)
