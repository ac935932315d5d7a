"""Choosing among embeddings of validation rows under a budget on the attackers' AUC."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairrep.core.labels import Attribute
from fairrep.leakage.attackers import Attack, judged_rows, run_attacks
from fairrep.leakage.metrics import macro_auc, r_squared

USEFUL = 0.02  # the least gain that counts as useful
# The strongest of the attackers stays this many standard errors from chance 19 times in 20.
# It matches `null_score` at a fraction of the cost; the tests compare the two.
NOISE_ERRORS = 2.3


@dataclass(frozen=True)
class Verdict:
    choice: int
    auc: float  # the worst over the sensitive attributes
    met: bool
    confirmed: bool  # whether there were enough rows to tell the budget from noise


def gain(target: Attribute, predictions: np.ndarray) -> float:
    """How far predictions are above a constant guess: their AUC less a half, or their R²."""
    if target.classes:
        rows = judged_rows(target)
        return macro_auc(target.values[rows], predictions[rows]) - 0.5
    return r_squared(target.values, predictions[:, 0])


def least_gain(target: Attribute) -> float:
    """What counts as useful on these rows: more than the luckiest of a few guesses would show."""
    return max(USEFUL, 3 * standard_error(target)) if target.classes else USEFUL


def attacker_aucs(
    z: np.ndarray, target: Attribute, sensitive: Sequence[Attribute], seed: int
) -> np.ndarray:
    """The strongest attacker's AUC on each sensitive attribute."""
    leaks = run_attacks([Attack(z, attribute, target, seed) for attribute in sensitive])
    return np.array(
        [as_auc(leak.score, bool(s.classes)) for leak, s in zip(leaks, sensitive, strict=True)]
    )


def choose_within_budget(
    candidates: Iterable[np.ndarray], sensitive: Sequence[Attribute], max_auc: float
) -> Verdict:
    """The first candidate whose AUCs are within the budget by a standard error, else the closest.

    Without that margin the first to pass would often be a lucky one, and fail on new rows.
    """
    errors = np.array([standard_error(attribute) for attribute in sensitive])
    limits = np.maximum(max_auc, 0.5 + NOISE_ERRORS * errors)
    confirmed = bool(np.all(limits == max_auc))
    measured = []
    for number, aucs in enumerate(candidates):
        if max_auc == 1 or np.all(aucs + errors <= max_auc):
            return Verdict(number, float(aucs.max()), True, confirmed)
        measured.append(aucs)
    closest = int(np.argmin([(aucs - limits).max() for aucs in measured]))
    aucs = measured[closest]
    return Verdict(closest, float(aucs.max()), bool(np.all(aucs <= limits)), confirmed)


def standard_error(s: Attribute) -> float:
    """Of the AUC of scores that are independent of s (Mann and Whitney's)."""
    s = s.take(judged_rows(s))
    rows = len(s.values)
    counts = np.bincount(s.values) if s.classes else np.full(2, rows / 2)
    counts = counts[(counts > 0) & (counts < rows)]
    variances = (rows + 1) / (12 * counts * (rows - counts))
    return float(np.sqrt(variances.sum() / (len(counts) * max(len(counts) - 1, 1))))


def as_auc(score: float, categorical: bool) -> float:
    """An AUC as it is, and an R² as the AUC of two equal normal groups that far apart."""
    if categorical:
        return score
    explained = float(np.clip(score, 0, 1 - 1e-9))
    return NormalDist().cdf((2 * explained / (1 - explained)) ** 0.5)
