from fairrep.data.download import Source, download_all
from fairrep.logs import log_to

log_to(snakemake.log[0])
download_all(
    [Source(**entry) for entry in snakemake.params.files],
    snakemake.output[0],
    # Not params: where a checked file came from changes no result.
    mirrors=snakemake.config["mirrors"],
    note=None if snakemake.config["strict"] else snakemake.params.note,
)
