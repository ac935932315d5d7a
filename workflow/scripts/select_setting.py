import pandas as pd

from fairrep.evaluation.selection import select
from fairrep.files import write_csv
from fairrep.jobs import start_job

start_job(snakemake)
scores = pd.read_csv(snakemake.input[0])
write_csv(snakemake.output[0], select(scores, balanced=snakemake.params.balanced))
