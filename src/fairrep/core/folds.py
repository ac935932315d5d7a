"""Dividing rows evenly among their classes, with the rows of one person kept together."""

from collections.abc import Sequence

import numpy as np


def stratified_folds(
    keys: Sequence[np.ndarray], count: int, seed: int, people: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each row. Folds take turns in order of the first key, then of the next."""
    return positions(keys, seed, people) % count


def stratified_sample(
    keys: Sequence[np.ndarray], share: float, seed: int, people: np.ndarray | None = None
) -> np.ndarray:
    """Whether each row is in a sample of this share of every class."""
    places = positions(keys, seed, people)
    return np.floor((places + 1) * share) > np.floor(places * share)


def positions(keys: Sequence[np.ndarray], seed: int, people: np.ndarray | None) -> np.ndarray:
    """Each row's place when sorted by the keys, ties at random. A person goes by the first row."""
    if people is not None:
        _, first, person = np.unique(people, return_index=True, return_inverse=True)
        return positions([key[first] for key in keys], seed, None)[person]
    ties = np.random.default_rng(seed).random(len(keys[0]))
    return np.argsort(np.lexsort([ties, *reversed(keys)]))


def row_codes(matrix: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct row."""
    rows = np.ascontiguousarray(matrix + 0)  # adding zero turns −0.0 into 0.0
    whole = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    return np.unique(rows[:, 0] if rows.shape[1] == 1 else whole, return_inverse=True)[1]
