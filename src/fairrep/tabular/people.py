"""Columns that name people, and which rows are one person's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fairrep.core.labels import Attribute, from_torch
from fairrep.tabular.cells import category_keys

FEWEST_PEOPLE = 21  # fewer values are categories
FEWEST_CLASHES = 12  # that unrelated rows would show, before their absence counts
CLASH_SHARE = 0.03
FINE_VALUES, HASHED_COLUMNS = 100, 64
EMAIL = r"[^@\s]+@[^@\s]+\.[^@\s]+"
ID_NAME = re.compile(r"(?:^|[\W_])(?:id|no|nr|number|key)$", re.IGNORECASE)


@dataclass(frozen=True)
class People:
    codes: np.ndarray | None  # a number per row; None if every row is a person of its own
    columns: list[str]  # that name people
    evidence: str = ""  # what the codes were guessed from

    def take(self, rows: np.ndarray) -> "People":
        return self if self.codes is None else replace(self, codes=self.codes[rows])

    def notes(self) -> list[str]:
        if self.codes is None or not self.evidence:
            return []
        people = self.codes.max() + 1
        return [f"going by {self.evidence}, the rows are of {people:,} people, each kept together"]


def find_people(
    inputs: pd.DataFrame | np.ndarray,
    targets: Sequence[Attribute],
    sensitive: Sequence[Attribute],
    given: Any = None,
) -> People:
    """`given` is a label per row. Without it, the columns and repeated rows are the evidence."""
    table = inputs if isinstance(inputs, pd.DataFrame) else pd.DataFrame(index=range(len(inputs)))
    columns = person_columns(table, sensitive)
    if given is not None:
        codes = people_from(given, len(table))
        if codes is not None:
            columns += [name for name, column in table.items() if _spells(column, codes)]
        return People(codes, columns)
    if columns and (codes := _joined([_keys(table[name]) for name in columns])) is not None:
        return People(codes, columns, " and ".join(map(repr, columns)))
    return People(_repeated_rows(inputs, [*targets, *sensitive]), columns, "exact repeats")


def people_from(labels: Any, rows: int) -> np.ndarray | None:
    """A number per row from a user's labels; None if no two rows share one."""
    array = np.asarray(from_torch(labels), dtype=object)
    if array.shape not in [(rows,), (rows, 1)]:
        raise ValueError(f"groups has shape {array.shape}, but there are {rows} rows")
    return _joined([pd.Series(array.ravel())])


def _spells(column: pd.Series, people: np.ndarray) -> bool:
    """Whether the column is the people's labels themselves."""
    if types.is_float_dtype(column) and (column[:100].dropna() % 1).any():
        return False
    codes = _joined([_keys(column)])
    return codes is not None and bool(np.array_equal(codes, people))


def _keys(column: pd.Series) -> pd.Series:
    return column if types.is_numeric_dtype(column) else category_keys(column)


def _repeated_rows(
    inputs: pd.DataFrame | np.ndarray, labels: Sequence[Attribute]
) -> np.ndarray | None:
    """Rows that were copied, as by a join or by oversampling, are not new evidence."""
    table = pd.DataFrame(inputs, copy=False)
    table = table.iloc[:, :: max(1, table.shape[1] // HASHED_COLUMNS)]
    # Among a few answer patterns, unrelated rows are equal all the time.
    if all(column.nunique() < FINE_VALUES for _, column in table[:5000].items()):
        return None
    codes = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    copied = all(repeats_agree(codes, label.values) for label in labels)
    return codes if copied else None


def names_people(column: pd.Series, sensitive: Sequence[Attribute]) -> bool:
    """E-mail addresses, or many repeated labels of which each has one sensitive value."""
    if types.is_float_dtype(column) and not _named_like_an_id(column):
        return False
    codes, values = pd.factorize(column, sort=types.is_numeric_dtype(column))
    if not types.is_numeric_dtype(column):
        first = pd.Series(values[:100]).astype("string")
        if len(first) and first.str.fullmatch(EMAIL).mean() > 0.5:
            return True
    if len(values) < FEWEST_PEOPLE:
        return False
    for attribute in (one for one in sensitive if repeats_agree(codes, one.values)):
        if not types.is_numeric_dtype(column) or _named_like_an_id(column):
            return True
        # A measurement, such as age for an age group, changes the label at a few thresholds only.
        labels = pd.Series(attribute.banded().values)[codes >= 0].groupby(codes[codes >= 0]).first()
        if np.count_nonzero(np.diff(labels)) > max(8, len(values) / 10):
            return True
    return False


def repeats_agree(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether rows with the same code nearly always have the same label, far beyond chance."""
    known = codes >= 0
    codes, labels = codes[known], pd.factorize(labels[known])[0]
    _, first, place = np.unique(codes, return_index=True, return_inverse=True)
    differ = 1 - np.square(np.bincount(labels) / max(len(labels), 1)).sum()
    expected = (len(codes) - len(first)) * differ
    clashes = np.count_nonzero(labels != labels[first][place])
    return bool(expected >= FEWEST_CLASHES and clashes <= CLASH_SHARE * expected)


def _joined(columns: Sequence[pd.Series]) -> np.ndarray | None:
    """A number per row, shared by rows that agree in any of the columns. A gap joins nobody."""
    rows = len(columns[0])
    links = []
    for column in columns:
        codes = pd.factorize(column)[0]
        _, first, place = np.unique(codes, return_index=True, return_inverse=True)
        links.append(np.where(codes < 0, np.arange(rows), first[place]))
    ends = np.tile(np.arange(rows), len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(ends[0]), dtype=bool), ends), (rows, rows))
    count, people = connected_components(graph, directed=False)
    return people.astype(np.int64) if count < rows else None


def person_columns(table: pd.DataFrame, sensitive: Sequence[Attribute]) -> list[str]:
    return [name for name, column in table.items() if names_people(column, sensitive)]


def _named_like_an_id(column: pd.Series) -> bool:
    return bool(ID_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", str(column.name))))
