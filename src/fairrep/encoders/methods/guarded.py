"""Guarded picks its own penalty, on validation rows that it takes from the training rows."""

import warnings
from collections.abc import Iterator

from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.guarded.estimator import BudgetError, Guarded, UnconfirmedBudgetWarning
from fairrep.encoders.sweep import Embedding, Grid, Splits, settings_of


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for setting in settings_of(grid):
        for number, split in splits.items():
            train, status = split.train, "ok"
            encoder = Guarded(**setting, random_state=split.seed)
            try:
                with warnings.catch_warnings(record=True, action="always") as warned:
                    encoder.fit(train.x, train.y.for_fit(), sensitive_features=train.s.for_fit())
                if any(one.category is UnconfirmedBudgetWarning for one in warned):
                    status = "unconfirmed"
            except NothingToKeepError:
                yield Embedding(number, setting, {}, "empty")
                continue
            except BudgetError as error:
                encoder, status = error.closest, "over budget"
            parts = {name: encoder.transform(rows.x) for name, rows in split.parts.items()}
            notes = {"penalty_used": encoder.penalty_, "validation_auc": encoder.validation_auc_}
            yield Embedding(number, setting, parts, status, notes)
