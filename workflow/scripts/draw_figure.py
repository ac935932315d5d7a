from importlib import import_module

from fairrep.report.style import save_figure
from fairrep.studies.jobs import start_job
from fairrep.studies.results import read_points

start_job(snakemake)
draw = import_module(snakemake.params.module).draw
save_figure(*draw(read_points(snakemake.input), snakemake.params.plan), snakemake.output)
