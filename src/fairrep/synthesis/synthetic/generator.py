"""The default generator: rows from the column model, and labels from Guarded's levels.

A classifier learns what the inputs tell of the label, so equal label rates do not make it fair.
Labels that depend on the inputs only through levels that all groups fill alike do.
"""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from fairrep.encoders.budgeted import ReadingWarning
from fairrep.encoders.guarded.estimator import Guarded
from fairrep.synthesis.columns.coupling import pick
from fairrep.synthesis.columns.model import ColumnModel
from fairrep.synthesis.columns.plain import PlainTable

Sampler = Callable[[int, int], pd.DataFrame]  # so many plain rows, from a seed
LEVELS, BLOCK = 8, 200_000


def train_generator(table: PlainTable, rows: np.ndarray, seed: int, steps: int | None) -> Sampler:
    train, names = table.rows.iloc[rows], [*table.sensitive, *table.inputs]
    domains, labels = [table.domains[name] for name in names], table.domains[table.label]
    model = ColumnModel.fit(domains, table.bins(train, names), len(table.sensitive), seed, steps)
    classes, codes = np.unique(labels.bins(train[table.label]), return_inverse=True)
    people = np.arange(len(rows)) if table.people is None else table.people[rows]
    coded = {name: "category" for name in table.inputs if not table.domains[name].numeric}
    inputs = train[table.inputs].astype(coded)  # or Guarded would decide their types anew
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):
        levels = Guarded(max_auc=None, levels=max(LEVELS, len(classes)), random_state=seed).fit(
            inputs, codes, sensitive_features=train[table.sensitive], groups=people
        )

    def sample(count: int, seed: int) -> pd.DataFrame:
        cells = zip(domains, model.sample(count, seed), strict=True)
        new = pd.DataFrame({one.name: one.cells["plain"].array[own] for one, own in cells})
        blocks = (new[table.inputs][start : start + BLOCK] for start in range(0, count, BLOCK))
        chances = np.vstack([levels.transform(block) for block in blocks]).T
        chances = np.vstack([1 - chances, chances]) if len(classes) == 2 else chances
        drawn = classes[pick(chances.clip(0), np.random.default_rng([seed, count]).random(count))]
        new[table.label] = labels.cells["plain"].array[labels.starts[drawn]]
        return new[list(table.domains)]

    return sample
