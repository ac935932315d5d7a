from fairrep.data.splits import load_dataset
from fairrep.encoders.sweep import load_embeddings
from fairrep.evaluation.paper_protocol import probe_sweep
from fairrep.files import write_csv
from fairrep.jobs import start_job

start_job(snakemake)
scores = probe_sweep(
    load_dataset(snakemake.input.dataset),
    load_embeddings(snakemake.input.embeddings),
    {"target": snakemake.params.target, "adversary": snakemake.params.adversary},
)
write_csv(snakemake.output[0], scores)
