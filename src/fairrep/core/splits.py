"""The one type that every loader yields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairrep.core.files import PathLike
from fairrep.core.store import load_tree, save_tree

FOLDS = 5
FEW_ROWS = 3000


@dataclass(frozen=True)
class Rows:
    x: np.ndarray  # (n, d) features
    y: np.ndarray  # (n,) the target's class codes
    s: np.ndarray  # (n,) the sensitive attribute's class codes

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.x[rows], self.y[rows], self.s[rows])


@dataclass(frozen=True)
class Split:
    """One fit. `parts` has `train` rows, and `validation` rows, `test` rows or both."""

    seed: int
    parts: dict[str, Rows]

    @property
    def train(self) -> Rows:
        return self.parts["train"]


Dataset = list[Split]


def fixed_splits(parts: dict[str, Rows], seeds: Sequence[int]) -> Dataset:
    """The same rows for every seed, tuned on the first."""
    untuned = {name: rows for name, rows in parts.items() if name != "validation"}
    return [Split(seeds[0], parts), *(Split(seed, untuned) for seed in seeds[1:])]


def resampled_splits(
    encode: Callable[..., dict[str, Rows]], y: np.ndarray, s: np.ndarray, seeds: Sequence[int]
) -> Dataset:
    """A new 70/30 split for each seed, tuned on its own, as other seeds train on its test rows.

    `encode(train=rows, ...)` makes the parts. Small data is tuned on all five folds of the
    training rows, large data on one.
    """
    dataset = []
    for seed in seeds:
        rows = np.lexsort([np.random.default_rng(seed).random(len(y)), y, s])
        tested = np.diff(np.arange(len(rows) + 1) * 3 // 10) > 0
        train, test = rows[~tested], rows[tested]
        fold = np.arange(len(train)) % FOLDS
        for k in range(FOLDS if len(train) < FEW_ROWS else 1):
            dataset.append(Split(seed, encode(train=train[fold != k], validation=train[fold == k])))
        dataset.append(Split(seed, encode(train=train, test=test)))
    return dataset


def save_dataset(path: PathLike, dataset: Dataset) -> None:
    save_tree(
        path,
        [
            [split.seed, {name: vars(rows) for name, rows in split.parts.items()}]
            for split in dataset
        ],
    )


def load_dataset(path: PathLike) -> Dataset:
    return [
        Split(seed, {name: Rows(**rows) for name, rows in parts.items()})
        for seed, parts in load_tree(path)
    ]


def unit_length(rows: Rows) -> Rows:
    """A polynomial kernel would otherwise be ruled by the longest feature vectors."""
    lengths = np.linalg.norm(rows.x, axis=1, keepdims=True)
    return Rows(rows.x / np.where(lengths > 0, lengths, 1), rows.y, rows.s)
