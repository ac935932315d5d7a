from fairrep.logs import log_to
from fairrep.report.figures import draw_figure
from fairrep.report.results import read_points

log_to(snakemake.log[0])
points = read_points(snakemake.input)
draw_figure(snakemake.wildcards.name, points, snakemake.params.plan, snakemake.output)
