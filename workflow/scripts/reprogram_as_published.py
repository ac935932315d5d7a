from fairrep.core.files import write_csv
from fairrep.studies.fairgan.loading import load_scenario
from fairrep.studies.fairgan.published_levels import PublishedLevels
from fairrep.studies.jobs import start_job

start_job(snakemake)
params = snakemake.params
scenario = load_scenario(
    snakemake.input, params.source, params.scenario, params.seeds, params.direct
)
scores, histograms, curves = PublishedLevels(scenario, params.settings).run()
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
write_csv(snakemake.output.curves, curves)
