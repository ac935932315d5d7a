from fairrep.jobs import start_job
from fairrep.report.figures import draw_figure
from fairrep.report.results import read_points

start_job(snakemake)
points = read_points(snakemake.input)
draw_figure(snakemake.wildcards.name, points, snakemake.params.plan, snakemake.output)
