"""A generator judged by what its rows are for: a classifier that is used on real people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairrep.core.folds import stratified_folds
from fairrep.core.labels import Labels, read_attributes
from fairrep.leakage import metrics
from fairrep.leakage.gaps import Gap, gap_of
from fairrep.leakage.groups import groups_of
from fairrep.leakage.verdict import decide
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.columns.plain import PlainTable
from fairrep.synthesis.realism import measure_realism
from fairrep.synthesis.synthetic.closeness import measure_closeness
from fairrep.synthesis.synthetic.downstream import predictions
from fairrep.synthesis.synthetic.generator import Sampler

FOLDS = 3
MOST_TRAINING_ROWS, MOST_JUDGED_ROWS = 200_000, 100_000
LITTLE_NOISE = 0.02  # in a gap; not a share of the budget, or another budget would give other rows
LABELS_A_GROUP, MOST_LABELS = 10_000, 300_000


@dataclass(frozen=True)
class Budget:
    label_gap: float
    model_gap: float
    waive_under: int = 0


@dataclass(frozen=True)
class Round:
    sampler: Sampler
    train: np.ndarray  # row numbers
    held_out: np.ndarray
    generated: pd.DataFrame  # that the classifiers learned from
    predicted: np.ndarray  # for the held-out rows


@dataclass(frozen=True)
class Trial:
    table: PlainTable
    rounds: list[Round]
    budget: Budget
    model_gap: Gap
    label_gap: Gap
    waived: list[str]
    seed: int

    @classmethod
    def of(
        cls, table: PlainTable, train: Callable[[np.ndarray], Sampler], budget: Budget, seed: int
    ) -> Trial:
        """A third of the rows is held out or, if that is too few to judge, each third in turn."""
        labels = table.domains[table.label].bins(table.rows[table.label]).astype(np.int64)
        sensitive = _sensitive(table, table.rows)
        folds = stratified_folds([sensitive.crossed().values, labels], FOLDS, seed, table.people)
        if len(np.unique(folds)) < FOLDS:
            raise ValueError(f"the rows must be of {FOLDS} people or more")
        divisions = groups_of(sensitive, sensitive, "independent", table.people)

        def gap(values: np.ndarray, rows: np.ndarray) -> Gap:
            return gap_of(values, [one.take(rows) for one in divisions], budget.waive_under)

        first = np.flatnonzero(folds == 0)
        enough = budget.model_gap >= 1 or gap(0 * labels[first], first).upper <= LITTLE_NOISE
        rounds = [_round(table, train, folds == k, seed + k) for k in range(1 if enough else FOLDS)]
        held_out = np.concatenate([one.held_out for one in rounds])
        predicted = np.hstack([one.predicted for one in rounds])
        model_gap = max((gap(one, held_out) for one in predicted), key=lambda one: one.upper)
        label_gap = _label_gap(table, rounds, model_gap.least_rows / len(held_out), seed)
        return cls(table, rounds, budget, model_gap, label_gap, model_gap.waived, seed)

    @property
    def verdict(self) -> str:
        gaps, budgets = (
            (self.label_gap, self.model_gap),
            (self.budget.label_gap, self.budget.model_gap),
        )
        return decide([one.lower for one in gaps], [one.upper for one in gaps], budgets)

    def sample(self, rows: int) -> pd.DataFrame:
        """Of one round, and as many as the table has, these are the rows that were judged."""
        return _sample(self.rounds, rows, self.seed)

    def scores(self) -> dict[str, float]:
        table, first = self.table, self.rounds[0]
        held_out = table.rows.iloc[np.concatenate([one.held_out for one in self.rounds])]
        truth = table.domains[table.label].bins(held_out[table.label]).astype(np.int64)
        predicted = np.concatenate([one.predicted[0] for one in self.rounds])
        train, real = table.rows.iloc[first.train], table.rows.iloc[first.held_out]
        return {
            "target_accuracy": metrics.accuracy(truth, predicted),
            "target_balanced_accuracy": metrics.balanced_accuracy(truth, predicted),
            "target_majority_rate": metrics.majority_rate(truth),
            **self.model_gap.scores("parity_gap"),
            **self.label_gap.scores("label_parity_gap"),
            **measure_realism(real, first.generated, Codec.fit(train), self.seed),
            **measure_closeness(train, real, first.generated),
        }


def _round(
    table: PlainTable, train: Callable[[np.ndarray], Sampler], aside: np.ndarray, seed: int
) -> Round:
    random = np.random.default_rng([seed, len(aside)])
    rows = random.permutation(np.flatnonzero(~aside))[:MOST_TRAINING_ROWS]
    held_out = random.permutation(np.flatnonzero(aside))[:MOST_JUDGED_ROWS]
    sampler = train(rows)
    generated = sampler(min(len(aside), MOST_JUDGED_ROWS), seed)
    predicted = predictions(table, generated, table.rows.iloc[held_out])
    return Round(sampler, rows, held_out, generated, predicted)


def _sample(rounds: Sequence[Round], rows: int, seed: int) -> pd.DataFrame:
    if len(rounds) == 1 and rows == len(rounds[0].generated):
        return rounds[0].generated
    counts = [len(part) for part in np.array_split(np.arange(rows), len(rounds)) if len(part)]
    parts = [rounds[k].sampler(count, seed + k) for k, count in enumerate(counts)]
    return pd.concat(parts, ignore_index=True)


def _label_gap(table: PlainTable, rounds: Sequence[Round], least_share: float, seed: int) -> Gap:
    """Of the generator itself, in the groups that are judged on real rows."""
    count = int(min(MOST_LABELS, LABELS_A_GROUP / max(least_share, 1e-9)))
    rows = _sample(rounds, count, seed + FOLDS)
    sensitive = _sensitive(table, rows)
    labels = table.domains[table.label].bins(rows[table.label]).astype(np.int64)
    divisions = groups_of(sensitive, sensitive, "independent")
    return gap_of(labels, divisions, int(0.8 * least_share * count))


def _sensitive(table: PlainTable, rows: pd.DataFrame) -> Labels:
    return read_attributes(rows[table.sensitive], "column", len(rows))
