from fairrep.report.figures.curves import draw
from fairrep.report.figures.drawing import save_drawing
from fairrep.report.style import Style
from fairrep.studies.jobs import start_job

start_job(snakemake)
style = Style(**snakemake.params.style)
save_drawing(draw(snakemake.input, snakemake.params.runs, style), style, snakemake.output)
