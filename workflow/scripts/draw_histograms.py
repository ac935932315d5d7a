from fairrep.jobs import start_job
from fairrep.report.histograms import draw_histograms

start_job(snakemake)
draw_histograms(snakemake.input, snakemake.params.runs, snakemake.output)
