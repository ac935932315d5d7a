from fairrep.core.files import write_csv
from fairrep.core.splits import load_dataset
from fairrep.studies.jobs import start_job
from fairrep.studies.projections import project

start_job(snakemake)
write_csv(snakemake.output[0], project(load_dataset(snakemake.input[0])[0]))
