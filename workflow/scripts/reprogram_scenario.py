from fairrep.core.files import write_csv
from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import load_parts
from fairrep.studies.fairgan.scenario import Scenario
from fairrep.studies.jobs import start_job
from fairrep.synthesis.reprogram import Target
from fairrep.synthesis.source import load_source

start_job(snakemake)
entry, scenario = snakemake.params.source, snakemake.params.scenario
source_table = load_parts(checked(snakemake.input.source_table), entry)["train"]
source = load_source(snakemake.input.source, source_table, entry["label"])
parts = load_parts(checked(snakemake.input.table), scenario)
protected, *others = scenario["protected"]
target = Target.of(source, parts["train"], scenario["label"], protected, scenario["carriers"])
study = Scenario(source, parts, target, snakemake.params.seeds, snakemake.params.settings)
scores, histograms = study.run(others)
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
