"""Mixed tables as matrices for networks, and back again with their own types.

A category is a one-hot block. A number is its rank, scaled to (−1, 1): decoding is then the
quantile function, which restores integers, heavy tails and spikes such as a mass of zeros.
"Missing" is a category of its own, or the lowest rank.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api import types

MAX_CATEGORIES = 500


@dataclass(frozen=True)
class Column:
    values: pd.Series  # the distinct values in order, after the missing one if there is any
    counts: np.ndarray
    numeric: bool

    @classmethod
    def fit(cls, column: pd.Series, categorical: bool) -> Column:
        codes, _ = pd.factorize(column, sort=True)
        _, first, counts = np.unique(codes, return_index=True, return_counts=True)
        ordered = types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column)
        numeric = ordered and not categorical and column.nunique() > 2
        if not numeric and len(first) > MAX_CATEGORIES:
            raise ValueError(
                f"column {column.name!r} has {len(first):,} categories and the limit is "
                f"{MAX_CATEGORIES}; if it is an identifier, leave it out"
            )
        return cls(column.iloc[first].reset_index(drop=True), counts, numeric)

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def width(self) -> int:
        return 1 if self.numeric else len(self.values)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    @cached_property
    def edges(self) -> np.ndarray:
        """Value k holds the ranks from edges[k] to edges[k + 1]."""
        return 2 * np.concatenate([[0], np.cumsum(self.shares)]) - 1

    @cached_property
    def middles(self) -> np.ndarray:
        """Of each value's ranks."""
        return (self.edges[:-1] + self.edges[1:]) / 2

    @cached_property
    def _in_order(self) -> np.ndarray:
        """The positions of the fitted rows, sorted. Each row holds an equal share of the ranks."""
        return np.arange(len(self.counts)).repeat(self.counts)

    @cached_property
    def _known(self) -> pd.Index:
        known = self.values.dropna()
        return pd.Index(known if self.numeric else known.astype(object))

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each row's place among `values`; −1 for a category that they lack."""
        codes, distinct = pd.factorize(column)  # a missing cell's code is −1: the last entry below
        known = self._known
        start = len(self.values) - len(known)
        if self.numeric:
            found = start + known.searchsorted(distinct).clip(max=len(known) - 1)
            return np.append(found, 0 if start else np.searchsorted(self.edges, 0) - 1)[codes]
        found = known.get_indexer(distinct.astype(object))
        return np.append(np.where(found < 0, -1, start + found), start - 1)[codes]

    def encode(self, column: pd.Series, random: np.random.Generator | None) -> np.ndarray:
        positions = self.positions(column)
        if not self.numeric:
            return positions[:, None] == np.arange(self.width)
        within = random.uniform(0.001, 0.999, len(column)) if random else 0.5
        return (self.edges[positions] + 2 * within * self.shares[positions])[:, None]

    def positions_in(self, block: np.ndarray) -> np.ndarray:
        """The same for encoded rows."""
        return self.positions_at(block[:, 0]) if self.numeric else block.argmax(1)

    def positions_at(self, ranks: np.ndarray) -> np.ndarray:
        """Looked up, which is much faster than a search among the edges."""
        half = np.float64(len(self._in_order) / 2)
        rows = np.ceil(np.fmin(ranks, 1) * half + (half - 1))  # fmin also makes NaN the highest
        return self._in_order.take(rows.astype(int), mode="clip")

    def values_at(self, positions: np.ndarray) -> pd.Series:
        values = self.values.array.take(positions)
        return pd.Series(values, dtype=self.values.dtype, name=self.name, copy=False)

    def decode(self, block: np.ndarray) -> pd.Series:
        return self.values_at(self.positions_in(block))


class Codec:
    """In the matrix the numeric columns come first; decoding restores the table's order."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.names = [column.name for column in columns]
        self.columns = {one.name: one for one in sorted(columns, key=lambda one: not one.numeric)}
        ends = np.cumsum([column.width for column in self.columns.values()])
        self.slices = {
            name: slice(int(end) - column.width, int(end))
            for (name, column), end in zip(self.columns.items(), ends, strict=True)
        }
        self.width = int(ends[-1])

    @classmethod
    def fit(cls, table: pd.DataFrame, categorical: Collection[str] = ()) -> Codec:
        if table.empty or not table.columns.is_unique:
            raise ValueError("the table must have rows, and columns with different names")
        return cls([Column.fit(column, name in categorical) for name, column in table.items()])

    def only(self, names: Collection[str]) -> Codec:
        return Codec([self.columns[name] for name in self.names if name in names])

    def encode(self, table: pd.DataFrame, random: np.random.Generator | None = None) -> np.ndarray:
        """With `random`, tied numbers spread over their ranks, so each column is uniform."""
        blocks = [column.encode(table[name], random) for name, column in self.columns.items()]
        return np.hstack(blocks, dtype=np.float32)

    def decode(self, matrix: np.ndarray) -> pd.DataFrame:
        return self.table_at(self.positions_in(matrix))

    def positions_in(self, matrix: np.ndarray) -> np.ndarray:
        """(columns, rows): each encoded cell's place among its column's values."""
        blocks = [(self.columns[name], matrix[:, self.slices[name]]) for name in self.names]
        return np.stack([column.positions_in(block) for column, block in blocks])

    def table_at(self, positions: np.ndarray) -> pd.DataFrame:
        places = zip(self.names, positions, strict=True)
        return pd.DataFrame({name: self.columns[name].values_at(one) for name, one in places})
