from fairrep.core.messages import find_columns
from fairrep.core.store import save_tree
from fairrep.images.folder import find_weights, folder_features
from fairrep.studies.jobs import start_job
from fairrep.tabular.reading import read_table

start_job(snakemake)
images = snakemake.params.images
table = read_table(snakemake.input.table, [images["column"]])
(column,) = find_columns(table, [images["column"]])
weights = snakemake.input.get("weights") or find_weights(images["backbone"])
features = folder_features(
    snakemake.input.folder, table[column], weights, device=snakemake.params.device
)
save_tree(snakemake.output[0], features)
