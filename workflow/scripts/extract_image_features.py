from fairrep.core.devices import record_device
from fairrep.core.messages import find_columns
from fairrep.core.store import save_tree
from fairrep.images.folder import folder_features
from fairrep.studies.jobs import start_job
from fairrep.tabular.reading import ReadOptions, read_table

start_job(snakemake)
record_device(snakemake.params.device, snakemake.log.device)
images = snakemake.params.images
options = ReadOptions(**snakemake.params.reading)
table = read_table(snakemake.input.table, [images["column"]], options)
(column,) = find_columns(table, [images["column"]])
features = folder_features(
    snakemake.input.folder, table[column], snakemake.input.weights, device=snakemake.params.device
)
save_tree(snakemake.output[0], features)
