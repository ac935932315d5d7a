"""The one type that every loader yields."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairrep.files import PathLike
from fairrep.store import load_tree, save_tree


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
