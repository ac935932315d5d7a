from fairrep.report.figures import draw_figure
from fairrep.report.results import read_points
from fairrep.studies.jobs import start_job

start_job(snakemake)
points = read_points(snakemake.input)
draw_figure(snakemake.wildcards.name, points, snakemake.params.plan, snakemake.output)
