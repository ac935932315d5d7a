import pandas as pd

from fairrep.report.figures.projections import draw
from fairrep.report.style import save_figure
from fairrep.studies.jobs import start_job

start_job(snakemake)
save_figure(*draw(pd.read_csv(snakemake.input[0])), snakemake.output)
