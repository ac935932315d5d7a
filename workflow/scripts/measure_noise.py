import pandas as pd

from fairrep.core.files import write_csv
from fairrep.core.splits import load_dataset
from fairrep.studies.audit_protocol import noise_level
from fairrep.studies.jobs import start_job

start_job(snakemake)
level = noise_level(load_dataset(snakemake.input[0]))
write_csv(snakemake.output[0], pd.DataFrame({"null_auc": [level]}))
