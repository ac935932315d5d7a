from fairrep.core.files import write_csv
from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import adult, graduates
from fairrep.studies.fairgan.gan_study import run_gans
from fairrep.studies.jobs import start_job

start_job(snakemake)
parts = adult(checked(snakemake.input[0]))
scores, histograms = run_gans(
    parts, graduates(parts), snakemake.params.seeds, snakemake.params.settings
)
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
