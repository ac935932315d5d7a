from fairrep.core.files import write_csv
from fairrep.core.splits import load_dataset
from fairrep.encoders.sweep import load_embeddings
from fairrep.studies.jobs import start_job
from fairrep.studies.paper_protocol import probe_sweep

start_job(snakemake)
scores = probe_sweep(
    load_dataset(snakemake.input.dataset),
    load_embeddings(snakemake.input.embeddings),
    {"target": snakemake.params.target, "adversary": snakemake.params.adversary},
)
write_csv(snakemake.output[0], scores)
