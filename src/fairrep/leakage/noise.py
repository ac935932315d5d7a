"""How far attackers' AUCs stray by chance. The tests compare these with shuffled data."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtri

from fairrep.leakage.bounds import RISK
from fairrep.leakage.groups import Groups

# Cross-fitting uses each pair of rows twice, which can double the variance of an AUC.
CROSS_FITTING = 2**0.5
# The attackers err alike, so the strongest behaves like the best of about this many.
INDEPENDENT_ATTACKERS = 3


def standard_errors(groups: Groups) -> np.ndarray:
    """Per group, of a cross-fitted AUC with nothing to find: Mann and Whitney's, widened."""
    return CROSS_FITTING * groups.spreads / 12**0.5


def luck(groups: int) -> float:
    """The standard errors that no attacker gains on any of so many groups, 19 times in 20."""
    return float(-ndtri(RISK / (INDEPENDENT_ATTACKERS * max(groups, 1))))


def null_of_mean(errors: np.ndarray) -> float:
    """The strongest attacker's mean AUC over the groups stays below this 19 times in 20."""
    if not len(errors):
        return float("nan")
    # The groups' AUCs are tied together, as their rows add up to all rows.
    variance = np.sum(errors**2) / (len(errors) * max(len(errors) - 1, 1))
    return min(1.0, 0.5 + luck(1) * float(np.sqrt(variance)))


def null_of_worst(errors: np.ndarray) -> float:
    """The highest AUC of any attacker on any of the groups stays below this 19 times in 20."""
    if not len(errors):
        return float("nan")

    def surplus(excess: float) -> float:
        return INDEPENDENT_ATTACKERS * log_ndtr(excess / errors).sum() - np.log(1 - RISK)

    return min(1.0, 0.5 + brentq(surplus, 0, 10 * errors.max()))
