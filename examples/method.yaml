# A method of your own, beside the baselines:
#   snakemake --cores all quick --configfile examples/method.yaml
methods:
  mine: { encoder: "examples/mean_shift.py:MeanShift", alpha: [0, 0.5, 0.75, 1], label: "Mean shift" }
