from fairrep.core.splits import Rows, fixed_splits, save_dataset, unit_length
from fairrep.core.store import load_tree
from fairrep.studies.jobs import start_job

start_job(snakemake)
parts = {
    name: unit_length(Rows.of_classes(**rows))
    for name, rows in load_tree(snakemake.input[0]).items()
}
save_dataset(snakemake.output[0], fixed_splits(parts, snakemake.params.seeds))
