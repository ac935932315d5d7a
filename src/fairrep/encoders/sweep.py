"""The one interface of all methods: splits and a grid of settings in, embeddings out."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from fairrep.core.files import PathLike
from fairrep.core.splits import Dataset, Split
from fairrep.core.store import load_tree, save_tree
from fairrep.encoders.lookup import is_own, module_of

Setting = dict[str, Any]
Grid = Mapping[str, Any]  # a list holds the values to try; anything else is fixed
Splits = Mapping[int, Split]  # by position in the data set


@dataclass
class Embedding:
    """What one setting made of one split. A fit that failed has a `status` and no `parts`."""

    split: int
    setting: Setting
    parts: dict[str, np.ndarray]
    status: str = "ok"
    notes: dict[str, float] = field(default_factory=dict)
    error: str = ""  # where and why a user's method crashed

    def __post_init__(self) -> None:
        self.parts = {name: np.asarray(z, dtype=np.float32) for name, z in self.parts.items()}
        if not all(np.isfinite(z).all() for z in self.parts.values()):
            self.parts, self.status = {}, "diverged"


def settings_of(grid: Grid) -> list[Setting]:
    options = [value if isinstance(value, list) else [value] for value in grid.values()]
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*options)]


def run_sweep(dataset: Dataset, method: Grid) -> list[Embedding]:
    """Fit a method of the config: its `encoder` names the module, and the rest is its grid."""
    grid = {name: value for name, value in method.items() if name != "encoder"}
    tuned = len(settings_of(grid)) > 1
    splits = {n: split for n, split in enumerate(dataset) if tuned or "test" in split.parts}
    encoder = method["encoder"]
    sweep = import_module(module_of(encoder)).sweep
    return list(sweep(splits, grid, encoder) if is_own(encoder) else sweep(splits, grid))


def describe_crashes(embeddings: list[Embedding]) -> str:
    """A line for each different error, with the first setting that had it."""
    first = {one.error: one.setting for one in reversed(embeddings) if one.error}
    lines = [f"{error} (with {setting})" if setting else error for error, setting in first.items()]
    return "\n".join(lines)


def save_embeddings(path: PathLike, embeddings: list[Embedding]) -> None:
    save_tree(path, [vars(embedding) for embedding in embeddings])


def load_embeddings(path: PathLike) -> list[Embedding]:
    return [Embedding(**fields) for fields in load_tree(path)]
