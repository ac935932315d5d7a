"""Validation scores along a training, which show whether it has converged."""

from collections.abc import Callable, Sequence
from typing import Any

from fairrep.synthesis.games import STAGES, Watch, stage_ends
from fairrep.synthesis.runs import Run
from fairrep.synthesis.scores import Scores

CHECKS = STAGES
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
) -> Watch[Any]:
    """A training's `watch`. It adds `score(model, member)` of each run to `curves` now and then."""
    checks = stage_ends(steps, CHECKS)

    def watch(step: int, model: Any) -> None:
        if step not in checks:
            return
        for member, run in enumerate(runs):
            scores = score(model, member)
            about = {"method": method, "seed": run.seed, "steps": steps, "step": step}
            curves.append(about | {name: scores[name] for name in METRICS if name in scores})

    return watch
