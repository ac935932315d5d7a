from fairrep.data.splits import load_dataset
from fairrep.encoders.sweep import run_sweep, save_embeddings
from fairrep.logs import log_to

log_to(snakemake.log[0])
embeddings = run_sweep(load_dataset(snakemake.input[0]), snakemake.params.method)
save_embeddings(snakemake.output[0], embeddings)
