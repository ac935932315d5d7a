# snakemake --profile profiles/slurm. docs/cluster.md explains it.
executor: slurm
jobs: 50
cores: 200 # of all running jobs together
max-threads: 4 # for the rules that take all cores on one machine
local-cores: 2
latency-wait: 30
retries: 2 # each with more memory and time

# At least twice the peak memory and five times the run time measured on one core; the report's
# provenance has those measurements. Run times are in minutes. GPUs follow the config's `device`.
default-resources:
  mem_mb: attempt * 2000
  runtime: attempt * 10
set-resources:
  train_backbone: { mem_mb: attempt * 4000, runtime: attempt * 480 }
  extract_features: { mem_mb: attempt * 4000, runtime: attempt * 20 }
  extract_image_features: { mem_mb: attempt * 4000, runtime: attempt * 120 }
  fit_sweep: { mem_mb: attempt * 4000, runtime: attempt * 240 } # the longest is end to end, on a GPU
  probe_sweep: { mem_mb: attempt * 3000 }
  audit_sweep: { mem_mb: attempt * 3000 }
  train_published_gan: { runtime: attempt * 20 }
  reprogram_as_published: { runtime: attempt * 20 }
  train_gans: { runtime: attempt * 20 }
  reprogram_scenario: { runtime: attempt * 20 }
