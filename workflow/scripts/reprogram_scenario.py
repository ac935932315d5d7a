from fairrep.core.files import write_csv
from fairrep.studies.fairgan.loading import load_scenario
from fairrep.studies.fairgan.our_levels import run_our_levels
from fairrep.studies.jobs import start_job

start_job(snakemake)
params = snakemake.params
scenario = load_scenario(
    snakemake.input, params.source, params.scenario, params.seeds, params.direct
)
scores, histograms = run_our_levels(scenario, params.scenario["protected"][1:], params.settings)
write_csv(snakemake.output.scores, scores)
write_csv(snakemake.output.histograms, histograms)
