from fairrep.data.checksums import checked
from fairrep.data.stand_ins import load_parts
from fairrep.fairgan.source import save_source, train_source
from fairrep.jobs import start_job

start_job(snakemake)
entry = snakemake.params.source
table = load_parts(checked(snakemake.input.source_table), entry)["train"]
save_source(snakemake.output[0], train_source(table, entry["label"], entry["steps"]))
