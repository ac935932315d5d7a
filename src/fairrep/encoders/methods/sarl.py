"""SARL: one fit per split and kernel setting gives every λ."""

from collections.abc import Iterator

import numpy as np

from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.sarl.path import SpectralPath
from fairrep.encoders.sweep import Embedding, Grid, Splits, settings_of


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    lams = [setting["lam"] for setting in settings_of({"lam": grid["lam"]})]
    first_seed = next(iter(splits.values())).seed
    for options in settings_of({**grid, "lam": 0.0}):
        for number, split in splits.items():
            train = split.train
            path = SARL(**options, random_state=split.seed)
            path.fit(train.x, train.y, sensitive_features=train.s)
            bases = {name: path.transform_basis(rows.x) for name, rows in split.parts.items()}
            shared = vars(path.bounds_) | {"ridge_used": path.ridge_}
            if "test" in split.parts and split.seed == first_seed:
                shared["budget_miss"] = _budget_miss(path.path_)
            for lam in lams:
                setting = {**options, "lam": lam}
                try:
                    encoder = path.at(lam)
                except NothingToKeepError:
                    yield Embedding(number, setting, {}, "empty")
                    continue
                parts = {name: basis @ encoder.directions_ for name, basis in bases.items()}
                notes = {"j_y": encoder.j_y_, "j_s": encoder.j_s_}
                yield Embedding(number, setting, parts, notes=notes | shared)


def _budget_miss(path: SpectralPath) -> float:
    """How far J_s can overshoot a budget, as a share of its range: where it jumps, no λ fits."""
    low, high = path.bounds.alpha_min, path.bounds.alpha_max
    if high - low < 1e-6 * high:
        return 0.0
    budgets = np.linspace(low, high, 11)[1:-1]
    return max(path.within_budget(budget).j_s - budget for budget in budgets) / (high - low)
