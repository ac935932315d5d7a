"""The grids and limits that the pipeline and the command line share. The config can change them."""

from typing import Any

GAN: dict[str, Any] = {
    "deltas": [0.0, 3.0, 6.0, 12.0, 25.0],
    "limits": {"label_parity_gap": 0.05},
    "steps": 1000,
    "rate": 0.003,
    "moments": 1.0,
}
SOURCE: dict[str, Any] = {"steps": 3000}
REPROGRAMMING: dict[str, Any] = {
    "gammas": [0.1, 0.5, 2.0, 10.0, 100.0],
    "rates": [0.001, 0.005],
    "fair_gamma": 20.0,
    "fair_rate": 0.003,
    "deltas": [10.0, 16.0, 26.0, 70.0, 250.0],
    "steps": {"classifier-only": 300, "realism": 900, "fair": 700},
    "moments": 3.0,
    "limits": {
        "realism": {"worst_column_distance": 0.08},
        "fair": {"worst_column_distance": 0.12, "attacker_auc": 0.55},
    },
}
# The papers' own losses, which only the pipeline runs. The rate and the range of γ are the paper's.
PUBLISHED: dict[str, Any] = {
    "gan": {"deltas": [1.0, 2.0, 4.0, 8.0], "steps": 6000, "rate": 0.001},
    "reprogramming": {
        "gammas": [0.1, 0.5, 2.0, 5.0, 20.0, 100.0],
        "deltas": [0.2, 1.0, 5.0, 25.0, 125.0, 625.0],
        "steps": 2000,
        "classifier_steps": [300, 1000, 2000],
        "rate": 0.001,
    },
}


def changed(settings: Any, changes: Any) -> Any:
    """`settings` with `changes` laid over them, at every depth."""
    if not isinstance(settings, dict) or not isinstance(changes, dict):
        return changes
    return settings | {name: changed(settings.get(name), new) for name, new in changes.items()}
