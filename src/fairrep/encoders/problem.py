"""A user's rows as an encoder with a budget sees them: some to train on, the rest untouched."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.folds import stratified_sample
from fairrep.core.labels import Labels
from fairrep.leakage.groups import Groups, finest_groups, groups_of
from fairrep.tabular.cells import plain_columns
from fairrep.tabular.features import Number, TableFeatures
from fairrep.tabular.people import find_people

HELD_OUT_SHARES = (1 / 3, 1 / 2)
ENOUGH_SPREAD = 0.022  # at which the bound's deviation term is about 0.01
TAIL = 0.005
MOST_TRAINING_ROWS, MOST_TRAINING_VALUES = 300_000, 5 * 10**7  # rows × groups and classes


@dataclass(frozen=True)
class Problem:
    x: np.ndarray
    features: TableFeatures | None
    targets: Labels
    sensitive: Labels
    groups: list[Groups]  # that are judged
    cells: Groups  # that are balanced
    train: np.ndarray  # row numbers, in random order
    held_out: np.ndarray
    seed: int
    notes: list[str]

    @classmethod
    def of(
        cls,
        inputs: pd.DataFrame | np.ndarray,
        targets: Labels,
        sensitive: Labels,
        persons: Any,
        criterion: str,
        seed: int,
        *,
        holds_out: bool,
    ) -> Problem:
        """`persons` is a label per row, or None to look for one."""
        if isinstance(inputs, pd.DataFrame):
            inputs = plain_columns(inputs)
        people = find_people(inputs, targets, sensitive, persons)
        groups = groups_of(sensitive, targets, criterion, people.codes)
        if not any(len(one.judged) for one in groups):
            raise ValueError(
                "the target tells the sensitive attribute entirely, so given-target would hide "
                "nothing of it"
            )
        cells = finest_groups(sensitive, targets, criterion)
        # The split reads labels only, and the bound holds whatever the groups' sizes are.
        keys = [cells.cells, targets.crossed().values]
        aside = stratified_sample(keys, _share(groups) if holds_out else 0, seed, people.codes)
        random = np.random.default_rng(seed)
        train, held_out = (random.permutation(np.flatnonzero(rows)) for rows in (~aside, aside))
        width = len(cells.cell_classes) + sum(target.classes for target in targets)
        train = train[: min(MOST_TRAINING_ROWS, MOST_TRAINING_VALUES // width)]
        features, notes = None, people.notes()
        if isinstance(inputs, pd.DataFrame):
            features = TableFeatures.fit(inputs, sensitive, people, np.sort(train))
            inputs, notes = features.encode(inputs), notes + features.notes()
            notes += [
                f"{column.name!r} holds dates, and rows from other times will be refused; drop it "
                "if they are to come"
                for column in features.columns
                if holds_out and isinstance(column, Number) and column.dates
            ]
        x = np.ascontiguousarray(inputs)
        return cls(x, features, targets, sensitive, groups, cells, train, held_out, seed, notes)

    @property
    def people(self) -> np.ndarray | None:
        return self.groups[0].people

    @property
    def rows_per_person(self) -> float:
        """How many rows the person of a random row has."""
        return 1.0 if self.people is None else float(np.bincount(self.people)[self.people].mean())

    @property
    def training_targets(self) -> Labels:
        """With a quantity's extremes drawn in: a few outliers would set a whole level's mean."""
        tamed = []
        for target in self.targets.take(self.train):
            low, high = np.quantile(target.values, [TAIL, 1 - TAIL])
            clips = not target.classes and low < high
            tamed.append(replace(target, values=target.values.clip(low, high)) if clips else target)
        return Labels(tamed)

    def groups_among(self, rows: np.ndarray) -> list[Groups]:
        return [one.take(rows) for one in self.groups]


def _share(groups: list[Groups]) -> float:
    """As many rows as the smallest group needs, within limits."""
    widest = max(one.spreads.max(initial=0) for one in groups)
    return float(np.clip((widest / ENOUGH_SPREAD) ** 2, *HELD_OUT_SHARES))
