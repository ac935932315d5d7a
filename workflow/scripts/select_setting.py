import pandas as pd

from fairrep.core.files import write_csv
from fairrep.studies.jobs import start_job
from fairrep.studies.selection import select

start_job(snakemake)
scores = pd.read_csv(snakemake.input[0])
write_csv(snakemake.output[0], select(scores, balanced=snakemake.params.balanced))
