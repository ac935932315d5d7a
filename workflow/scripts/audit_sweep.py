import pandas as pd

from fairrep.core.files import write_csv
from fairrep.core.splits import load_dataset
from fairrep.encoders.sweep import load_embeddings
from fairrep.studies.audit_protocol import audit_sweep
from fairrep.studies.jobs import start_job

start_job(snakemake)
points = pd.read_csv(snakemake.input.selected)
wanted = points["seed"].isin(points["seed"].unique()[: snakemake.params.audit_seeds])
audited = audit_sweep(
    load_dataset(snakemake.input.dataset),
    load_embeddings(snakemake.input.embeddings),
    points[wanted],
    snakemake.params.front_seeds,
)
write_csv(snakemake.output[0], pd.concat([audited, points[~wanted]]))
