"""What the best attacker of any kind gets from an output with few values.

docs/certificate.md has the argument. Tables are (..., values) counts of a group and of its rest.
"""

import numpy as np
from scipy.special import ndtri

from fairrep.leakage.groups import Groups

RISK = 0.05  # how often a bound may be wrong


def ranked_auc(scores: np.ndarray, inside: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The AUC of an attacker who gives each value this score; NaN where a side is empty."""
    order = np.argsort(scores, axis=-1, kind="stable")
    inside, rest = (np.take_along_axis(table, order, -1) for table in (inside, rest))
    wins = np.sum(inside * (rest.cumsum(-1) - rest / 2), axis=-1)
    with np.errstate(invalid="ignore"):
        return wins / (inside.sum(-1) * rest.sum(-1))


def best_auc(inside: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The highest AUC that any scores of the values reach on these very rows."""
    return ranked_auc(inside / np.maximum(inside + rest, 1e-300), inside, rest)


def lookup_auc(
    taught: Groups, taught_values: np.ndarray, groups: Groups, values: np.ndarray, count: int
) -> np.ndarray:
    """Per group, the AUC of an attacker who learned from other rows what each value tells."""
    inside, rest = taught.tables(taught_values, count)
    share = inside.sum(1, keepdims=True) / np.maximum((inside + rest).sum(1, keepdims=True), 1)
    return ranked_auc((inside + share) / (inside + rest + 1), *groups.tables(values, count))


def auc_bound(best: np.ndarray, spreads: np.ndarray, values: int, risk: float = RISK) -> np.ndarray:
    """The largest true AUC under which `best` would not be too low to believe.

    The variance is the largest that an optimal attacker with that AUC can have, so nothing about
    it is estimated. The one approximation is the normal curve, with a step's allowance.
    """
    finite = np.where(np.isfinite(spreads), spreads, 1)
    reach = -ndtri(risk) * finite
    corrected = np.minimum(best + finite**2 / 4, 1)
    # With m = 1 − AUC the variance is at most m(2/3 − m)·spread², which gives a quadratic in m.
    middle = 1 - corrected + reach**2 / 3
    root = np.sqrt(np.maximum(middle**2 - (1 + reach**2) * (1 - corrected) ** 2, 0))
    bound = 1 - (middle - root) / (1 + reach**2)
    if values <= 2:  # then it is at most spread²/16, too
        bound = np.minimum(bound, corrected + reach / 4)
    return np.where(np.isfinite(spreads), bound, 1.0)


def exact_auc_bound(
    best: np.ndarray, spreads: np.ndarray, values: int, risk: float = RISK
) -> np.ndarray:
    """McDiarmid's bound: wider, but proved for every number of rows."""
    step = 0.5 if values <= 2 else 1.0  # how far one row can move its own comparisons
    return np.fmin(best + step * spreads * np.sqrt(np.log(1 / risk) / 2), 1.0)


def gap_bound(bound: float, pairs: bool) -> float:
    """The largest difference between two groups in how often any model on z gives an answer.

    A gap d from the rest is itself an attack with an AUC of (1 + d)/2. Among more than two groups,
    two of them may lie on opposite sides of the rest.
    """
    return float(min(1.0, (2 if pairs else 4) * (bound - 0.5)))
