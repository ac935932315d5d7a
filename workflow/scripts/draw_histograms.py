from fairrep.report.histograms import draw_histograms
from fairrep.studies.jobs import start_job

start_job(snakemake)
draw_histograms(snakemake.input, snakemake.params.runs, snakemake.output)
