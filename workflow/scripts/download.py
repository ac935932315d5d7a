from fairrep.studies.data.download import Source, download_all
from fairrep.studies.jobs import start_job

start_job(snakemake)
download_all(
    [Source(**entry) for entry in snakemake.params.files],
    snakemake.output[0],
    # Not params: where a checked file came from changes no result.
    mirrors=snakemake.config["mirrors"],
    note=None if snakemake.config["strict"] else snakemake.params.note,
)
