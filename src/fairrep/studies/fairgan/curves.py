"""Validation scores along a training, which show whether it has converged."""

from collections.abc import Callable, Sequence
from typing import Any

from fairrep.synthesis.runs import Run
from fairrep.synthesis.scores import Scores

CHECKS = 8
METRICS = [
    "target_balanced_accuracy",
    "worst_column_distance",
    "d2_balanced_accuracy",
    "label_parity_gap",
]


def watcher(
    curves: list[Scores],
    method: str,
    runs: Sequence[Run],
    steps: int,
    score: Callable[[Any, int], Scores],
) -> Callable[[int, Any], None]:
    """A training's `watch`. It adds `score(model, member)` of each run to `curves` now and then."""
    checks = {steps * (check + 1) // CHECKS for check in range(CHECKS)}

    def watch(step: int, model: Any) -> None:
        if step not in checks:
            return
        for member, run in enumerate(runs):
            scores = score(model, member)
            about = {"method": method, "seed": run.seed, "steps": steps, "step": step}
            curves.append(about | {name: scores[name] for name in METRICS if name in scores})

    return watch
