from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import load_parts
from fairrep.studies.jobs import start_job
from fairrep.synthesis.source import save_source, train_source

start_job(snakemake)
entry = snakemake.params.source
table = load_parts(checked(snakemake.input.source_table), entry)["train"]
save_source(snakemake.output[0], train_source(table, entry["label"], entry["steps"]))
