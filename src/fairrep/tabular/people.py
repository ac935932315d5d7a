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

from fairrep.core.containers import as_frame
from fairrep.core.labels import Attribute
from fairrep.tabular.cells import category_keys

FEWEST_PEOPLE, LARGEST_PERSON = 21, 0.1  # fewer values, or one with more of the rows: categories
FEWEST_CLASHES = 12  # that unrelated rows would show, before their absence counts
# How far a value's rows may differ in s, as a share of how far unrelated rows do.
CLASHES_OF_NUMBERS, CLASHES_OF_TEXT, CLASHES_OF_IDS = 0.03, 0.15, 0.5
FINE_VALUES, HASHED_COLUMNS, SAMPLED_ROWS = 100, 64, 5000
EMAIL = r"[^@\s]+@[^@\s]+\.[^@\s]+"
ID_NAME = re.compile(r"(?:^|[\W_])(?:id|no|nr|number|key)$", re.IGNORECASE)


@dataclass(frozen=True)
class People:
    codes: np.ndarray | None  # a number per row; None if every row is a person of its own
    columns: list[str]  # that name people
    evidence: str = ""  # what the codes were guessed from

    def take(self, rows: np.ndarray | slice) -> People:
        return self if self.codes is None else replace(self, codes=self.codes[rows])

    def notes(self) -> list[str]:
        if self.codes is None or not self.evidence:
            return []
        people = self.codes.max() + 1
        return [
            f"going by {self.evidence}, the rows are of {people:,} people, each kept together; if "
            "they are not, pass --independent-rows, or in Python groups=range(len(X))"
        ]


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
    owners = [name for name in columns if _could_be_people(pd.factorize(table[name])[0])]
    if owners and (codes := _joined([_keys(table[name]) for name in owners])) is not None:
        return People(codes, columns, " and ".join(map(repr, owners)))
    return People(_repeated_rows(inputs, [*targets, *sensitive]), columns, "exact repeats")


def people_from(labels: Any, rows: int) -> np.ndarray | None:
    """A number per row from a user's labels; None if no two rows share one."""
    if (table := as_frame(labels)).shape != (rows, 1):
        raise ValueError(f"groups has shape {table.shape}, but there are {rows} rows")
    return _joined([table.iloc[:, 0]])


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
    # What differs in every row, such as an order's number, says nothing of the others.
    table = table.loc[:, [not column.is_unique for _, column in table.items()]]
    if not table.shape[1]:
        return None
    codes = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    if not _could_be_people(codes) or any(_clashes(codes, one) > CLASHES_OF_TEXT for one in labels):
        return None
    # Among a few answer patterns, unrelated rows are equal all the time.
    sample = table[:: max(1, len(table) // SAMPLED_ROWS)]
    shares = [column.value_counts(True, dropna=False) for _, column in sample.items()]
    by_chance = np.prod([np.square(one).sum() for one in shares])
    found = np.square(np.bincount(codes) / len(codes)).sum() - 1 / len(codes)
    return codes if max(map(len, shares)) >= FINE_VALUES or found > 20 * by_chance else None


def names_people(column: pd.Series, sensitive: Sequence[Attribute]) -> bool:
    """E-mail addresses, or many repeated labels of which each goes with one sensitive value."""
    numeric, is_id = column.dtype.kind in "biufM", named_like_an_id(column)
    if types.is_float_dtype(column) and not is_id:
        return False
    codes, values = pd.factorize(column, sort=numeric)
    first = pd.Series(values[:100]).astype("string")
    if not numeric and len(first) and first.str.fullmatch(EMAIL).mean() > 0.5:
        return True
    if not _could_be_people(codes):
        return False
    most = CLASHES_OF_IDS if is_id else CLASHES_OF_NUMBERS if numeric else CLASHES_OF_TEXT
    for attribute in (one for one in sensitive if _clashes(codes, one) <= most):
        if is_id or not numeric:
            return True
        # A measurement, such as age for an age group, changes the label at a few thresholds only.
        labels = pd.Series(attribute.banded().values)[codes >= 0].groupby(codes[codes >= 0]).first()
        if np.count_nonzero(np.diff(labels)) > max(8, len(values) / 10):
            return True
    return False


def _could_be_people(codes: np.ndarray) -> bool:
    counts = np.bincount(codes[codes >= 0])
    return len(counts) >= FEWEST_PEOPLE and int(counts.max()) <= LARGEST_PERSON * len(codes)


def _clashes(codes: np.ndarray, attribute: Attribute) -> float:
    """How far rows of one code differ in the attribute, as a share of how far any rows do."""
    values = attribute.values[codes >= 0]
    _, place, sizes = np.unique(codes[codes >= 0], return_inverse=True, return_counts=True)
    if attribute.classes:  # the sums of squares of the one-hot columns
        pairs, counts = np.unique(place * attribute.classes + values, return_counts=True)
        found = len(values) - np.sum(counts**2 / sizes[pairs // attribute.classes])
        variance = 1 - np.square(np.bincount(values) / len(values)).sum()
    else:
        found = np.square(values - (np.bincount(place, values) / sizes)[place]).sum()
        variance = values.var()
    expected = (len(values) - len(sizes)) * variance
    return found / expected if expected >= FEWEST_CLASHES else 1.0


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


def named_like_an_id(column: pd.Series) -> bool:
    return bool(ID_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", str(column.name))))
