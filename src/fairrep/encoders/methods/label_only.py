"""The trivial baseline: release only the label that boosted trees predict, with no regard to s."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from fairrep.encoders.sweep import Embedding, Grid, Splits


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for number, split in splits.items():
        y = split.y_classes["train"]
        trees = HistGradientBoostingClassifier(random_state=split.seed).fit(split.train.x, y.values)
        codes = np.eye(y.classes)[:, 1:]
        parts = {name: codes[trees.predict(rows.x)] for name, rows in split.parts.items()}
        yield Embedding(number, {}, parts)
