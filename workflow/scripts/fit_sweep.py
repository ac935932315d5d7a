from fairrep.core.splits import load_dataset
from fairrep.encoders.sweep import run_sweep, save_embeddings
from fairrep.studies.jobs import start_job

start_job(snakemake)
embeddings = run_sweep(load_dataset(snakemake.input[0]), snakemake.params.method)
save_embeddings(snakemake.output[0], embeddings)
