# snakemake --profile profiles/slurm. docs/cluster.md explains it.
executor: slurm
jobs: 50
local-cores: 2
latency-wait: 30
retries: 2 # each with more memory

# At least twice the peak memory and five times the run time measured on one core; the report's
# provenance has those measurements. Run times are in minutes.
default-resources:
  mem_mb: attempt * 2000
  runtime: 10
set-threads:
  train_backbone: 4
  extract_features: 4
  extract_image_features: 4
set-resources:
  train_backbone: { mem_mb: attempt * 4000, runtime: 480, gpu: 1 }
  extract_features: { mem_mb: attempt * 4000, runtime: 20, gpu: 1 }
  extract_image_features: { mem_mb: attempt * 4000, runtime: 120, gpu: 1 }
  fit_sweep: { mem_mb: attempt * 4000, runtime: 240 } # the longest is end to end, on a GPU
  probe_sweep: { mem_mb: attempt * 3000 }
  audit_sweep: { mem_mb: attempt * 3000 }
  train_published_gan: { runtime: 20 }
  reprogram_as_published: { runtime: 20 }
  train_gans: { runtime: 20 }
  reprogram_scenario: { runtime: 20 }
