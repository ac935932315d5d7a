"""A user's table divided into inputs, target and sensitive attributes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.labels import MAX_FLOAT_CLASSES, Labels, read_attributes
from fairrep.core.messages import find_columns, name_key
from fairrep.tabular.cells import as_days, category_keys, require_typed
from fairrep.tabular.people import find_people, person_columns
from fairrep.tabular.reading import name_keys


@dataclass(frozen=True)
class Labelled:
    inputs: pd.DataFrame
    labels: pd.DataFrame  # the targets' columns, then the sensitive ones
    target_count: int
    unused: pd.DataFrame  # the dropped columns, which may still tell whose a row is
    person: np.ndarray | None  # whose each row is, if the user said so
    notes: list[str]  # what the user should know about how the table was read

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: str | Sequence[str],
        sensitive: Sequence[str],
        drop: Collection[str] = (),
        categorical: Collection[str] = (),
        group_by: str | None = None,
        independent_rows: bool = False,
        inputs: pd.DataFrame | None = None,
    ) -> Labelled:
        """Rows that lack a label are left out and counted. `inputs` stand in for the rest."""
        targets = [target] if isinstance(target, str) else target
        names, as_classes = (
            find_columns(table, [*targets, *sensitive]),
            find_columns(table, categorical),
        )
        if len(set(names)) < len(names):
            raise ValueError("the target and the sensitive columns must all differ")
        if group_by and independent_rows:
            raise ValueError("rows cannot be both grouped by a column and independent")
        table = table.astype(dict.fromkeys(as_classes, "category"))
        # A repeated name, which the reader numbers, is dropped with the first, or with a target.
        ignored = set(map(name_key, [*find_columns(table, drop), *targets]))
        unused = [n for n in table if name_keys(n) & ignored and n not in names]
        inputs = table.drop(columns=[*names, *unused]) if inputs is None else inputs
        for part in (table[names], inputs):  # before any row goes: it may be a second header
            require_typed(part)
        notes = [
            f"{count:,} of {len(table):,} rows have no {name!r} and are left out"
            for name, count in table[names].isna().sum().items()
            if count
        ]
        table = table.dropna(subset=names) if notes else table
        if table.empty:
            raise ValueError(f"no row has a value for each of {', '.join(map(repr, names))}")
        labels = pd.DataFrame({name: as_label(table[name]) for name in names})
        for name, column in labels.items():
            if types.is_float_dtype(column):
                notes.append(
                    f"{name!r} is read as a quantity; mark it categorical if it holds codes"
                )
            elif single := int((column.value_counts() == 1).sum()):
                notes.append(
                    f"{name!r} has {single:,} class(es) of one row, too few to learn or audit"
                )
        person = np.arange(len(table)) if independent_rows else None
        if group_by:
            person = category_keys(table[find_columns(table, [group_by])[0]]).to_numpy(object)
        inputs = inputs.loc[table.index] if len(inputs) > len(table) else inputs
        return cls(inputs, labels, len(targets), table[unused], person, notes)

    @property
    def targets(self) -> pd.DataFrame:
        return self.labels.iloc[:, : self.target_count]

    @property
    def sensitive(self) -> pd.DataFrame:
        return self.labels.iloc[:, self.target_count :]

    def attributes(self) -> tuple[Labels, Labels]:
        """The targets, and the sensitive columns."""
        columns = read_attributes(self.labels, "column", len(self.labels))
        return Labels(columns[: self.target_count]), Labels(columns[self.target_count :])

    def people(self) -> tuple[np.ndarray | None, list[str]]:
        """What the inputs alone cannot tell of whose each row is, and a note if it is a guess."""
        labels = self.attributes()
        if self.person is not None or not person_columns(self.unused, labels[1]):
            return self.person, []
        found = find_people(self.inputs.join(self.unused), *labels)
        return found.codes, found.notes()

    def take(self, rows: np.ndarray) -> Labelled:
        frames = {name: getattr(self, name).iloc[rows] for name in ("inputs", "labels", "unused")}
        return replace(self, **frames, person=None if self.person is None else self.person[rows])


def as_label(column: pd.Series) -> pd.Series:
    """Floats for a quantity and text for classes. A file cannot say which whole numbers are."""
    days = as_days(column)
    column = column if days is None else days
    if types.is_numeric_dtype(column) and column.nunique() > MAX_FLOAT_CLASSES:
        return column.astype(float)
    return category_keys(column)
