"""The claims of the paper on FairGAN's reprogramming."""

from collections.abc import Callable

import numpy as np

from fairrep.studies.claims.evidence import Claim, Evidence, Test, hold_for_all, in_points
from fairrep.studies.names import study_name

SAME, DIFFERENT = ["sdst", "sddt"], ["ddst", "dddt"]


def _loss(e: Evidence, scenario: str, level: str) -> float:
    metric = "target_balanced_accuracy"
    return e.value(scenario, "direct", metric) - e.value(scenario, level, metric)


def _classification(e: Evidence) -> Test:
    gains = {study_name(one): -_loss(e, one, "classifier-only") for one in SAME + DIFFERENT}
    holds = all(gain >= (-0.04 if name == "DDDT" else 0) - 0.01 for name, gain in gains.items())
    return holds, in_points(gains.items())


def _realism(e: Evidence) -> Test:
    losses = {study_name(one): _loss(e, one, "realism") for one in SAME + DIFFERENT}
    holds, found = hold_for_all(losses, lambda loss: loss <= 0.04)
    worst = max(e.value(one, "realism", "worst_column_distance") for one in SAME + DIFFERENT)
    return holds and worst <= 0.1, f"loss: {found}; worst column {worst:.3f}"


def _moving_is_harder(e: Evidence) -> Test:
    same, different = (
        float(np.mean([_loss(e, one, "realism") for one in pair])) for pair in (SAME, DIFFERENT)
    )
    return different > same, in_points([("same data", same), ("different data", different)])


def _d2(scenarios: list[str], near: bool) -> Callable[[Evidence], Test]:
    return lambda e: hold_for_all(
        {study_name(one): e.value(one, "fair", "d2_balanced_accuracy") for one in scenarios},
        lambda accuracy: (abs(accuracy - 0.5) <= 0.05) == near,
        "",
    )


CLAIMS = [
    Claim(
        "Reprogramming for classification matches a direct classifier, less 4 points in DDDT.",
        "Balanced accuracy at most 1 point below that.",
        _classification,
        stand_in=True,
    ),
    Claim(
        "Realism costs little accuracy.",
        "At most 4 points, with no column further than 0.10 from the real one.",
        _realism,
        stand_in=True,
    ),
    Claim(
        "With realism, moving across data sets is harder.",
        "The mean loss against a direct classifier is larger there.",
        _moving_is_harder,
        stand_in=True,
    ),
    Claim(
        "With fairness, D2 is near 50% in DDST and DDDT.",
        "Its balanced validation accuracy is within 5 points.",
        _d2(DIFFERENT, True),
        stand_in=True,
    ),
    Claim(
        "D2 never gets near 50% in SDST or SDDT.",
        "Its balanced validation accuracy is over 5 points away.",
        _d2(SAME, False),
        stand_in=True,
    ),
    Claim(
        "The reprogramming paper's tables.",
        "Our copy lacks them, and it does not identify its data.",
    ),
]
