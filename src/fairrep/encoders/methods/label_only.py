"""The trivial baseline: release only the label that boosted trees predict, with no regard to s."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np

from fairrep.core.folds import stratified_sample
from fairrep.encoders.sweep import Embedding, Grid, Splits

# The defaults of scikit-learn's HistGradientBoostingClassifier, which is slow on one-hot columns.
OPTIONS: dict[str, Any] = {"learning_rate": 0.1, "num_leaves": 31, "min_data_in_leaf": 20}
ROUNDS, PATIENCE, STOPPING_ROWS, STOPPING_SHARE = 100, 10, 10_000, 0.1


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for number, split in splits.items():
        y = split.y_classes["train"]
        trees = _boosted(split.train.x, y.values, y.classes, split.seed)
        codes, parts = np.eye(y.classes)[:, 1:], {}
        for name, rows in split.parts.items():
            scores = np.asarray(trees.predict(rows.x, raw_score=True, num_threads=1))
            parts[name] = codes[scores.argmax(1) if y.classes > 2 else (scores > 0).astype(int)]
        yield Embedding(number, {}, parts)


def _boosted(x: np.ndarray, y: np.ndarray, classes: int, seed: int) -> lightgbm.Booster:
    options = OPTIONS | {"force_row_wise": True, "num_threads": 1, "verbose": -1, "seed": seed}
    options |= (
        {"objective": "multiclass", "num_class": classes}
        if classes > 2
        else {"objective": "binary"}
    )
    if len(x) <= STOPPING_ROWS:
        return lightgbm.train(options, lightgbm.Dataset(x, y), ROUNDS)
    aside = stratified_sample([y], STOPPING_SHARE, seed)
    train = lightgbm.Dataset(x[~aside], y[~aside])
    stop = lightgbm.early_stopping(PATIENCE, verbose=False)
    return lightgbm.train(
        options, train, ROUNDS, [train.create_valid(x[aside], y[aside])], callbacks=[stop]
    )
