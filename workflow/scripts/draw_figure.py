from importlib import import_module

from fairrep.report.figures.drawing import save_drawing
from fairrep.report.style import Style
from fairrep.studies.jobs import start_job
from fairrep.studies.names import Names
from fairrep.studies.results import read_points

start_job(snakemake)
draw = import_module(snakemake.params.module).draw
style = Style(Names(**snakemake.params.names), **snakemake.params.style)
save_drawing(
    draw(read_points(snakemake.input), snakemake.params.plan, style), style, snakemake.output
)
