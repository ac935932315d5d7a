"""Choosing among embeddings of validation rows under a budget on the attackers' AUC."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairrep.attributes import Attribute
from fairrep.evaluation.attackers import Attack, run_attacks

# The strongest of the attackers stays this many standard errors from chance 19 times in 20.
# It matches `null_score` at a fraction of the cost; the tests compare the two.
NOISE_ERRORS = 2.3


@dataclass(frozen=True)
class Verdict:
    choice: int
    auc: float  # the worst over the sensitive attributes
    met: bool
    confirmed: bool  # whether there were enough rows to tell the budget from noise


def choose_within_budget(
    embeddings: Sequence[np.ndarray],
    target: Attribute,
    sensitive: Sequence[Attribute],
    max_auc: float,
    seed: int,
) -> Verdict:
    """The first of `embeddings` that is within the budget by a standard error, else the closest.

    Without that margin the first to pass would often be a lucky one, and fail on new rows.
    """
    errors = np.array([standard_error(attribute) for attribute in sensitive])
    limits = np.maximum(max_auc, 0.5 + NOISE_ERRORS * errors)
    confirmed = bool(np.all(limits == max_auc))
    measured = []
    for number, z in enumerate(embeddings):
        leaks = run_attacks([Attack(z, attribute, target, seed) for attribute in sensitive])
        aucs = np.array(
            [
                leak.score if attribute.classes else auc_of_r_squared(leak.score)
                for leak, attribute in zip(leaks, sensitive, strict=True)
            ]
        )
        if max_auc == 1 or np.all(aucs + errors <= max_auc):
            return Verdict(number, float(aucs.max()), True, confirmed)
        measured.append(aucs)
    closest = int(np.argmin([(aucs - limits).max() for aucs in measured]))
    aucs = measured[closest]
    return Verdict(closest, float(aucs.max()), bool(np.all(aucs <= limits)), confirmed)


def standard_error(s: Attribute) -> float:
    """Of the AUC of scores that are independent of s (Mann and Whitney's)."""
    rows = len(s.values)
    counts = np.bincount(s.values) if s.classes else np.full(2, rows / 2)
    counts = counts[(counts > 0) & (counts < rows)]
    variances = (rows + 1) / (12 * counts * (rows - counts))
    return float(np.sqrt(variances.sum() / (len(counts) * max(len(counts) - 1, 1))))


def auc_of_r_squared(r_squared: float) -> float:
    """The AUC of two equal normal groups that this much variance would separate."""
    r_squared = float(np.clip(r_squared, 0, 1 - 1e-9))
    return NormalDist().cdf((2 * r_squared / (1 - r_squared)) ** 0.5)
