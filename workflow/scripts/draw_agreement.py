import pandas as pd

from fairrep.report.figures.agreement import draw
from fairrep.report.figures.drawing import save_drawing
from fairrep.report.style import Style
from fairrep.studies.jobs import start_job

start_job(snakemake)
style = Style(**snakemake.params.style)
save_drawing(draw(pd.read_csv(snakemake.input[0]), style), style, snakemake.output)
