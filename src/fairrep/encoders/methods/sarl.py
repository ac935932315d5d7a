"""SARL: one fit per split and kernel setting gives every λ."""

from collections.abc import Iterator

from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.sweep import Embedding, Grid, Splits, settings_of


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    lams = [setting["lam"] for setting in settings_of({"lam": grid["lam"]})]
    for options in settings_of({**grid, "lam": 0.0}):
        for number, split in splits.items():
            train = split.train
            path = SARL(**options, random_state=split.seed)
            path.fit(train.x, train.y, sensitive_features=train.s)
            bases = {name: path.transform_basis(rows.x) for name, rows in split.parts.items()}
            for lam in lams:
                setting = {**options, "lam": lam}
                try:
                    encoder = path.at(lam)
                except NothingToKeepError:
                    yield Embedding(number, setting, {}, "empty")
                    continue
                parts = {name: basis @ encoder.directions_ for name, basis in bases.items()}
                notes = {"j_y": encoder.j_y_, "j_s": encoder.j_s_, "ridge_used": path.ridge_}
                yield Embedding(number, setting, parts, notes=notes | vars(path.bounds_))
