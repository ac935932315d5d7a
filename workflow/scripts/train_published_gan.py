from fairrep.core.files import write_csv
from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import adult
from fairrep.studies.fairgan.gan_study import Population, run_published_gan
from fairrep.studies.jobs import start_job

start_job(snakemake)
params = snakemake.params
people = Population.of(adult(checked(snakemake.input[0])), params.task)
scores, histograms, curves = run_published_gan(people, params.seeds, params.settings)
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
write_csv(snakemake.output.curves, curves)
