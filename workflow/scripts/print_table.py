from fairrep.report.tables import read_shown
from fairrep.report.terminal import print_table
from fairrep.studies.jobs import start_job

start_job(snakemake)
print_table(*read_shown(next(file for file in snakemake.input if file.endswith(".json"))))
