"""The one type that every loader yields."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairrep.core.files import PathLike
from fairrep.core.folds import positions
from fairrep.core.labels import Attribute, Labels
from fairrep.core.store import load_tree, save_tree

FOLDS = 5
FEW_ROWS = 3000


@dataclass(frozen=True)
class Rows:
    x: np.ndarray  # (n, d)
    y: Labels  # the target
    s: Labels  # the sensitive columns
    people: np.ndarray | None = None  # whose each row is, where some have several

    @classmethod
    def of_classes(cls, x: np.ndarray, y: np.ndarray, s: np.ndarray) -> Rows:
        """From one class code for the target and one for the sensitive attribute."""
        target, sensitive = (
            Labels([Attribute(name, np.asarray(codes, dtype=np.int64), int(codes.max()) + 1)])
            for name, codes in [("y", y), ("s", s)]
        )
        return cls(x, target, sensitive)

    @property
    def identity(self) -> Hashable:
        """Equal where the arrays are the same objects, as equal ones of a loaded data set are."""
        return id(self.x), *(id(one.values) for one in self.y + self.s)

    def take(self, rows: np.ndarray) -> Rows:
        people = None if self.people is None else self.people[rows]
        return Rows(self.x[rows], self.y.take(rows), self.s.take(rows), people)


@dataclass(frozen=True)
class Split:
    """One fit. `parts` has `train` rows, and `validation` rows, `test` rows or both."""

    seed: int
    parts: dict[str, Rows]

    @property
    def train(self) -> Rows:
        return self.parts["train"]

    @property
    def identity(self) -> Hashable:
        """Equal for splits that differ in their seed alone."""
        return tuple((name, rows.identity) for name, rows in self.parts.items())

    @cached_property
    def y_classes(self) -> dict[str, Attribute]:
        """Each part's target as one class code, for what cannot take quantities or columns."""
        return _crossed({name: rows.y for name, rows in self.parts.items()})

    @cached_property
    def s_classes(self) -> dict[str, Attribute]:
        """The same for the sensitive columns."""
        return _crossed({name: rows.s for name, rows in self.parts.items()})


def _crossed(parts: dict[str, Labels]) -> dict[str, Attribute]:
    """Crossed together, so that a code means the same in every part. `train` sets the bands."""
    joined = Labels.joined(parts.values())
    ends = np.cumsum([len(labels[0].values) for labels in parts.values()])
    rows = dict(zip(parts, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
    crossed = joined.banded(rows["train"]).crossed()
    return {name: crossed.take(rows[name]) for name in parts}


Dataset = list[Split]


def fixed_splits(parts: dict[str, Rows], seeds: Sequence[int]) -> Dataset:
    """The same rows for every seed, tuned on the first."""
    untuned = {name: rows for name, rows in parts.items() if name != "validation"}
    return [Split(seeds[0], parts), *(Split(seed, untuned) for seed in seeds[1:])]


def resampled_splits(
    encode: Callable[..., dict[str, Rows]],
    y: np.ndarray,
    s: np.ndarray,
    seeds: Sequence[int],
    people: np.ndarray | None = None,
) -> Dataset:
    """A new 70/30 split for each seed, tuned on its own, as other seeds train on its test rows.

    `encode(train=rows, ...)` makes the parts, stratified by the class codes `y` and `s`. Small data
    is tuned on all five folds of the training rows, large data on one. The rows of one of the
    `people` stay together.
    """
    dataset = []
    for seed in seeds:
        places = positions([s, y], seed, people)
        rows = np.argsort(places, kind="stable")
        tested = ((places + 1) * 3 // 10 > places * 3 // 10)[rows]
        train, test = rows[~tested], rows[tested]
        fold = np.unique(places[train], return_inverse=True)[1] % FOLDS
        for k in range(FOLDS if len(train) < FEW_ROWS else 1):
            dataset.append(Split(seed, encode(train=train[fold != k], validation=train[fold == k])))
        dataset.append(Split(seed, encode(train=train, test=test)))
    return dataset


def save_dataset(path: PathLike, dataset: Dataset) -> None:
    save_tree(
        path,
        [
            [split.seed, {name: _as_tree(rows) for name, rows in split.parts.items()}]
            for split in dataset
        ],
    )


def load_dataset(path: PathLike) -> Dataset:
    return [
        Split(seed, {name: _from_tree(rows) for name, rows in parts.items()})
        for seed, parts in load_tree(path)
    ]


def _as_tree(rows: Rows) -> dict[str, Any]:
    return vars(rows) | {"y": [vars(one) for one in rows.y], "s": [vars(one) for one in rows.s]}


def _from_tree(tree: dict[str, Any]) -> Rows:
    y, s = (Labels(Attribute(**fields) for fields in tree[name]) for name in ("y", "s"))
    return Rows(tree["x"], y, s, tree["people"])


def unit_length(rows: Rows) -> Rows:
    """A polynomial kernel would otherwise be ruled by the longest feature vectors."""
    lengths = np.linalg.norm(rows.x, axis=1, keepdims=True)
    return replace(rows, x=rows.x / np.where(lengths > 0, lengths, 1))
