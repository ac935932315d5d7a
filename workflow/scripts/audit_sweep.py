import pandas as pd

from fairrep.core.files import write_csv
from fairrep.core.splits import load_dataset
from fairrep.encoders.sweep import load_embeddings
from fairrep.studies.audit_protocol import audit_sweep
from fairrep.studies.jobs import start_job

start_job(snakemake)
points = audit_sweep(
    load_dataset(snakemake.input.dataset),
    load_embeddings(snakemake.input.embeddings),
    pd.read_csv(snakemake.input.selected),
    snakemake.params.front_seeds,
)
write_csv(snakemake.output[0], points)
