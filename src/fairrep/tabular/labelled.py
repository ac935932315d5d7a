"""A user's table divided into inputs, target and sensitive attributes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.labels import MAX_FLOAT_CLASSES, Attribute, read_attributes
from fairrep.core.messages import find_columns
from fairrep.tabular.cells import as_days, category_keys, require_no_stray_text


@dataclass(frozen=True)
class Labelled:
    inputs: pd.DataFrame
    labels: pd.DataFrame  # the target's column, then the sensitive ones
    notes: list[str]  # what the user should know about how the table was read

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: str,
        sensitive: Sequence[str],
        drop: Collection[str] = (),
        categorical: Collection[str] = (),
    ) -> "Labelled":
        """Rows that lack a label are left out and counted."""
        names, as_classes = (
            find_columns(table, [target, *sensitive]),
            find_columns(table, categorical),
        )
        if len(set(names)) < len(names):
            raise ValueError("the target and the sensitive columns must all differ")
        notes = [
            f"{count:,} of {len(table):,} rows have no {name!r} and are left out"
            for name, count in table[names].isna().sum().items()
            if count
        ]
        table = table.dropna(subset=names) if notes else table
        if table.empty:
            raise ValueError(f"no row has a value for each of {', '.join(map(repr, names))}")
        labels = pd.DataFrame({name: _label(table[name], name in as_classes) for name in names})
        for name, column in labels.items():
            if types.is_float_dtype(column):
                notes.append(
                    f"{name!r} is read as a quantity; mark it categorical if it holds codes"
                )
            elif single := int((column.value_counts() == 1).sum()):
                notes.append(
                    f"{name!r} has {single:,} class(es) of one row, too few to learn or audit"
                )
        inputs = table.drop(columns=[*names, *find_columns(table, drop)])
        coded = {name: "category" for name in as_classes if name in inputs}
        return cls(inputs.astype(coded), labels, notes)

    @property
    def target(self) -> pd.Series:
        return self.labels.iloc[:, 0]

    @property
    def sensitive(self) -> pd.DataFrame:
        return self.labels.iloc[:, 1:]

    def attributes(self) -> tuple[Attribute, list[Attribute]]:
        target, *sensitive = read_attributes(self.labels, "column", len(self.labels))
        return target, sensitive

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.inputs.iloc[rows], self.labels.iloc[rows], self.notes)


def _label(column: pd.Series, categorical: bool) -> pd.Series:
    """Floats for a quantity and text for classes. A file cannot say which whole numbers are."""
    if not categorical:
        days = as_days(column)
        column = column if days is None else days
        require_no_stray_text(column)
    numeric = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    if numeric and not categorical and column.nunique() > MAX_FLOAT_CLASSES:
        return column.astype(float)
    return category_keys(column)
