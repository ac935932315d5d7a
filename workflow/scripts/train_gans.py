from fairrep.core.files import write_csv
from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import adult, graduates
from fairrep.studies.fairgan.gan_study import Population, run_gans
from fairrep.studies.jobs import start_job

start_job(snakemake)
parts, settings = adult(checked(snakemake.input[0])), snakemake.params.settings
people = Population.of(parts, settings)
scores, histograms = run_gans(people, graduates(parts), snakemake.params.seeds, settings)
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
