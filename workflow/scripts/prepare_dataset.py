from fairrep.core.splits import save_dataset
from fairrep.studies.data.checksums import checked
from fairrep.studies.data.public import LOADERS
from fairrep.studies.jobs import start_job

start_job(snakemake)
folder = checked(snakemake.input[0]) if snakemake.input else None
save_dataset(snakemake.output[0], LOADERS[snakemake.params.data](folder, snakemake.params.seeds))
