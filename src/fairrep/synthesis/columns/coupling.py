"""Moving cells from one distribution to another, with as little change as there can be.

Distributions are (bins, rows), one for each row. `uniform` holds independent draws for each row.
"""

import numpy as np

LEAST_SURPLUS = 1e-4  # where a cell that cannot stay goes, if the distributions are all but equal


def pick(weights: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """The bin in which each row's cumulative weight passes that share of its total."""
    cumulative = weights.cumsum(0, dtype=np.float64)
    return (cumulative[:-1] <= np.minimum(uniform, 1 - 1e-12) * cumulative[-1]).sum(0)


def keep_or_draw(
    bins: np.ndarray, old: np.ndarray, new: np.ndarray, uniform: np.ndarray
) -> np.ndarray:
    """A category stays with probability new/old, and else goes to one that has room."""
    rows = np.arange(len(bins))
    stays = uniform[0] * old[bins, rows] < new[bins, rows]
    return np.where(stays, bins, pick(np.maximum(new - old, 0) + LEAST_SURPLUS * new, uniform[1]))


def keep_rank(
    bins: np.ndarray, old: np.ndarray, new: np.ndarray, ranked: int, uniform: np.ndarray
) -> np.ndarray:
    """A number keeps its rank. Whether it is a gap is a category, and is settled first."""
    before, after = (np.vstack([one[:ranked].sum(0), one[ranked:]]) for one in (old, new))
    side = keep_or_draw(np.maximum(bins - ranked + 1, 0), before, after, uniform)
    rows, own = np.arange(len(bins)), np.minimum(bins, ranked - 1)
    cumulative = old[:ranked].cumsum(0, dtype=np.float64)
    rank = (cumulative[own, rows] - uniform[2] * old[own, rows]) / cumulative[-1]
    moved = pick(new[:ranked], np.where(bins < ranked, rank.clip(0), uniform[2]))
    return np.where(side == 0, moved, side + ranked - 1)
