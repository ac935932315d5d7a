"""SARL: one fit per split and kernel setting gives every λ and size."""

import copy
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from fairrep.core.labels import centred_matrix
from fairrep.core.splits import Split
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.sarl.lemma4 import linear_bounds
from fairrep.encoders.sarl.path import SpectralPath
from fairrep.encoders.sweep import Embedding, Grid, Setting, Splits, settings_of

ALONG_PATH = ("n_components", "lam")


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    points = settings_of({name: grid[name] for name in ALONG_PATH if name in grid})
    first_test = next((n for n, split in splits.items() if "test" in split.parts), None)
    for options in settings_of({name: grid[name] for name in grid if name not in ALONG_PATH}):
        fitted: dict[Hashable, tuple[SARL, dict[str, np.ndarray]]] = {}
        for number, split in splits.items():
            train = split.train
            path, bases = fitted.get(split.identity) or _fit(split, options)
            if not _depends_on_seed(path, len(train.x)):
                fitted[split.identity] = path, bases
            path = copy.copy(path)
            shared = {"ridge_used": path.ridge_}
            if number == first_test:
                shared["budget_miss"] = _budget_miss(path.path_)
                if path.kernel == "linear" and train.x.shape[1] < len(train.x):
                    bounds = linear_bounds(train.x, *map(centred_matrix, (train.y, train.s)))
                    shared |= {f"lemma_{name}": value for name, value in bounds.items()}
            for point in points:
                setting = options | point
                if path.path_.max_size != point.get("n_components"):
                    path.path_ = replace(path.path_, max_size=point.get("n_components"))
                try:
                    encoder = path.at(point["lam"])
                except NothingToKeepError:
                    yield Embedding(number, setting, {}, "empty")
                    continue
                parts = {name: basis @ encoder.directions_ for name, basis in bases.items()}
                notes = {"j_y": encoder.j_y_, "j_s": encoder.j_s_} | vars(encoder.bounds_)
                yield Embedding(number, setting, parts, notes=notes | shared)


def _fit(split: Split, options: Setting) -> tuple[SARL, dict[str, np.ndarray]]:
    train, path = split.train, SARL(0.0, **options, random_state=split.seed)
    seen = path.fit_transform_basis(
        train.x, train.y.for_fit(), sensitive_features=train.s.for_fit()
    )
    return path, {
        name: seen if rows is train else path.transform_basis(rows.x)
        for name, rows in split.parts.items()
    }


def _depends_on_seed(path: SARL, rows: int) -> bool:
    """The seed draws the landmarks and the rows that choose the ridge, and nothing else."""
    landmarks = path.regression_.features.landmarks
    return path.ridge == "auto" or (landmarks is not None and len(landmarks) < rows)


def _budget_miss(path: SpectralPath) -> float:
    """How far J_s can overshoot a budget, as a share of its range: where it jumps, no λ fits."""
    low, high = path.bounds.alpha_min, path.bounds.alpha_max
    if high - low < 1e-6 * high:
        return 0.0
    budgets = np.linspace(low, high, 11)[1:-1]
    return max(path.within_budget(budget).j_s - budget for budget in budgets) / (high - low)
