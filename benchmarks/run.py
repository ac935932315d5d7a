"""fairrep beside its peers, in one run: `python benchmarks/run.py [NAME ...]`."""

import sys

import backbone
import probes
import solver

BENCHMARKS = {
    "path": solver.path,
    "linear": solver.linear,
    "landmarks": solver.landmarks,
    "landmark-accuracy": solver.landmark_accuracy,
    "probes": probes.probes,
    "extraction": backbone.extraction,
    "extraction-accuracy": backbone.extraction_accuracy,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"unknown benchmark {sorted(unknown)}; choose from {', '.join(BENCHMARKS)}")
    print("| Work | fairrep | Peer | Peer's time | Ratio | Check |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[name]()
