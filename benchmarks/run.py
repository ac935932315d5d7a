"""fairrep beside its peers, in one run: `python benchmarks/run.py [NAME ...]`."""

import sys

import backbone
import guarded
import probes
import repair
import scale
import solver
import synthesis

BENCHMARKS = {
    "path": solver.path,
    "linear": solver.linear,
    "landmarks": solver.landmarks,
    "landmark-accuracy": solver.landmark_accuracy,
    "certificates": guarded.certificates,
    "reductions": guarded.reductions,
    "probes": probes.probes,
    "extraction": backbone.extraction,
    "extraction-accuracy": backbone.extraction_accuracy,
    "repairs": repair.repairs,
    "repair-scale": repair.scale,
    "generators": synthesis.generators,
    "scale": scale.scale,
    "commands": scale.commands,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"unknown benchmark {sorted(unknown)}; choose from {', '.join(BENCHMARKS)}")
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
