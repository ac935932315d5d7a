from pathlib import Path

from fairrep.data.public import LOADERS
from fairrep.data.splits import save_dataset
from fairrep.logs import log_to

log_to(snakemake.log[0])
folder = Path(snakemake.input[0]) if snakemake.input else None
save_dataset(snakemake.output[0], LOADERS[snakemake.params.data](folder, snakemake.params.seeds))
