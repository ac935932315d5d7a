from pathlib import Path

from fairrep.images.hub import download_backbone
from fairrep.studies.jobs import start_job

start_job(snakemake)
download_backbone(snakemake.wildcards.repository, Path(snakemake.output[0]).parent)
