from fairrep.report.figures.histograms import draw
from fairrep.report.style import save_figure
from fairrep.studies.jobs import start_job

start_job(snakemake)
save_figure(*draw(snakemake.input, snakemake.params.runs), snakemake.output)
