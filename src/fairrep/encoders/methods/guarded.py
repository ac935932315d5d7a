"""Guarded certifies itself, on rows that it sets aside from the training rows."""

from collections.abc import Iterator

from fairrep.core.splits import Rows
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.budgeted import BudgetError
from fairrep.encoders.guarded.estimator import Guarded
from fairrep.encoders.sweep import Embedding, Grid, Splits, settings_of
from fairrep.leakage.verdict import UNDECIDED, status_of


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for setting in settings_of(grid):
        for number, split in splits.items():
            try:
                encoder = _fitted(Guarded(**setting, random_state=split.seed), split.train)
            except NothingToKeepError:
                yield Embedding(number, setting, {}, "empty")
                continue
            except BudgetError as error:
                encoder = error.closest
            certificate, notes = encoder.certificate_, {}
            assert certificate is not None
            verdict = certificate.verdict
            if verdict == UNDECIDED:  # rows that certify nothing are better learned from
                pinned = {"max_auc": None, "levels": encoder.levels_, "balance": encoder.balance_}
                encoder = _fitted(encoder.set_params(**pinned), split.train)
            else:
                notes["certified_auc"] = certificate.auc_bound
            parts = {
                name: encoder.transform(rows.x, check_rows=False)  # the audit checks them
                for name, rows in split.parts.items()
            }
            notes["levels_used"] = len(encoder.outputs_)
            yield Embedding(number, setting, parts, status_of(verdict), notes)


def _fitted(encoder: Guarded, rows: Rows) -> Guarded:
    y, s = rows.y.for_fit(), rows.s.for_fit()
    return encoder.fit(rows.x, y, sensitive_features=s, groups=rows.people)
