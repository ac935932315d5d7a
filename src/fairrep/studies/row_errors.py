"""How much a score owes to the draw of its test rows.

A score is kept with its deviation in each of a few fixed blocks of rows. Two methods share the
blocks, so the error of their difference leaves out the luck that they have in common.
"""

import numpy as np

BLOCKS = 50
SUFFIX = "_blocks"


def by_block(values: np.ndarray) -> str:
    """Each block's deviation from the mean of these per-row values, as one cell of a CSV."""
    blocks = np.random.default_rng(0).permutation(len(values)) % BLOCKS
    deviations = np.bincount(blocks, values - values.mean(), BLOCKS) * BLOCKS / len(values)
    return " ".join(f"{one:z.4f}" for one in deviations)


def read_blocks(cell: str) -> np.ndarray:
    return np.array(cell.split(), dtype=float)


def balanced_influence(labels: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """What each row adds to the error of balanced accuracy."""
    counts = np.bincount(labels)
    recalls = np.bincount(labels, hits)[labels] / counts[labels]
    return (hits - recalls) * len(labels) / (np.count_nonzero(counts) * counts[labels])
