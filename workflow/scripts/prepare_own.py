from fairrep.core.splits import save_dataset
from fairrep.core.store import load_tree
from fairrep.studies.data.own import own_dataset
from fairrep.studies.jobs import start_job
from fairrep.tabular.reading import ReadOptions, read_table

start_job(snakemake)
study, features = snakemake.params.study, snakemake.input.get("features")
options = ReadOptions(**snakemake.params.reading)
table = read_table(snakemake.input.table, [study["target"], *study["sensitive"]], options)
dataset, notes = own_dataset(table, study, snakemake.params.seeds, features and load_tree(features))
for note in notes:
    print(f"{snakemake.wildcards.study}: {note}.")
save_dataset(snakemake.output[0], dataset)
