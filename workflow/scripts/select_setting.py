import pandas as pd

from fairrep.evaluation.selection import select
from fairrep.files import write_csv
from fairrep.logs import log_to

log_to(snakemake.log[0])
scores = pd.read_csv(snakemake.input[0])
write_csv(snakemake.output[0], select(scores, balanced=snakemake.params.balanced))
