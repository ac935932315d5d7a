"""The attacker to whom the nearest rows tell a row's class."""

import numpy as np
from scipy.spatial import KDTree

from fairrep.core.labels import Attribute
from fairrep.leakage.cells import Cells, votes
from fairrep.leakage.scaling import standardised

NEIGHBOURS = 15
TWIN_DISTANCE, TWIN_WEIGHT = 0.05, 10  # as a share of the last neighbour's distance; a factor
TREE_SEARCH_COLUMNS = 20  # wider rows are compared with every row
SLACK = 1.0  # the tree may skip a row that is over half as far as the last one it keeps
SEARCH_WORK, FEWEST_SEARCHED_ROWS = 4 * 10**10, 20_000
QUERIES, BUNDLE = 128, 32
ROUNDING = 1e-5  # of squared distances in single precision, as a share of the squared lengths


def neighbours(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """The nearest rows vote, the nearer with more weight, and a row's near copies with most."""
    known, asked = Cells.of(z), Cells.of(new)
    _, z, new = standardised(z, known.z, asked.z, dtype=np.float64)
    distances, nearest = _nearest(z, new, min(NEIGHBOURS, len(z)))
    # A cell takes as many ranks as it has rows.
    by_rank = np.append(0, np.cumsum(np.arange(1, NEIGHBOURS + 1) ** -0.5))
    weights = np.diff(by_rank[known.sizes[nearest].cumsum(1).clip(max=NEIGHBOURS)], prepend=0)
    if z.shape[1] > 1:  # on a line, rows come that close by chance
        weights[distances < TWIN_DISTANCE * distances[:, -1:]] *= TWIN_WEIGHT
    return votes(nearest, weights, known.shares(s))[asked.of_row]


def _nearest(z: np.ndarray, new: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(new, count) distances and rows of `z`, nearest first."""
    if z.shape[1] <= TREE_SEARCH_COLUMNS:
        return KDTree(z, 16, balanced_tree=False).query(new, range(1, count + 1), eps=SLACK)
    most = max(FEWEST_SEARCHED_ROWS, SEARCH_WORK // new.size)
    rows = np.random.default_rng(0).permutation(len(z))[:most]
    squares, nearest = _compare_all(z[rows].astype(np.float32), new.astype(np.float32), count)
    blurred = squares[:, -1] * TWIN_DISTANCE**2 < ROUNDING * np.square(new).sum(1)
    if blurred.any():
        squares[blurred], nearest[blurred] = _compare_all(z[rows], new[blurred], count)
    return np.sqrt(squares.clip(0)), rows[nearest]


def _compare_all(z: np.ndarray, new: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Squared distances and rows. The nearest rows lie in the bundles whose minima are lowest."""
    bundles = max(count, -(-len(z) // BUNDLE))
    known = np.zeros((-(-len(z) // bundles) * bundles, z.shape[1] + 1), z.dtype)
    known[:, -1] = np.finfo(z.dtype).max / 2  # what fills the last bundles is never near
    known[: len(z), :-1], known[: len(z), -1] = -2 * z, np.square(z).sum(1)
    asked = np.column_stack([new, np.ones(len(new), new.dtype)])
    squares, nearest = np.empty((len(new), count), z.dtype), np.empty((len(new), count), np.intp)
    room = np.empty((QUERIES, len(known)), z.dtype)
    for start in range(0, len(new), QUERIES):
        block = slice(start, start + QUERIES)
        scores = np.matmul(asked[block], known.T, out=room[: len(asked[block])])
        minima = scores.reshape(len(scores), -1, bundles).min(1)
        best = np.argpartition(minima, count - 1)[:, :count, None]
        rows = (best + np.arange(0, len(known), bundles)).reshape(len(scores), -1)
        scores = np.take_along_axis(scores, rows, 1)
        ranked = np.argsort(scores)[:, :count]
        squares[block], nearest[block] = (np.take_along_axis(a, ranked, 1) for a in (scores, rows))
    return squares + np.square(new).sum(1, keepdims=True), nearest
