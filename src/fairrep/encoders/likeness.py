"""Whether new rows are like those that a budget was checked on, column by column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from fairrep.leakage.verdict import list_some
from fairrep.tabular.features import Category, TableFeatures

BINS = 10
MOST_ROWS = 20_000
FARTHEST = 0.4  # in total variation; a normal column that moves by its spread is at 0.38
MORE_BLANKS = 0.05  # beyond twice the usual share
FEWER_VALUES = 0.25  # of the usual share, for a column that is mostly blank anyway
FALSE_ALARMS = 1e-5


class UnlikeRowsError(ValueError):
    """The rows differ so much from those of the fit that its verdict says nothing about them."""


@dataclass(frozen=True)
class Histogram:
    edges: list[float]
    shares: list[float]  # the last is that of blanks and unknown categories

    @classmethod
    def of(cls, values: np.ndarray, categories: int) -> Histogram:
        edges = np.arange(categories - 1) + 0.5
        if not categories and len(known := np.sort(values[~np.isnan(values)])):
            edges = np.unique(known[len(known) * np.arange(1, BINS) // BINS])
        bins = cls(edges.tolist(), [])
        return cls(bins.edges, (bins.counts(values) / len(values)).tolist())

    def codes(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), len(self.edges) + 1, np.searchsorted(self.edges, values))

    def counts(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes(values), minlength=len(self.edges) + 2)

    def change(self, values: np.ndarray, rows: float, alarms: float) -> str:
        """What is unlike about the values, which weigh as `rows` independent ones; else ""."""
        shares = self.counts(values) / len(values)
        blank, usual = shares[-1], self.shares[-1]
        by_chance = bdtrc(round(blank * rows) - 1, round(rows), max(usual, 0.01))
        is_more = blank > 2 * usual + MORE_BLANKS or 1 - blank < (1 - usual) * FEWER_VALUES
        if is_more and by_chance < alarms:
            return f"is blank, zero or unknown in {blank:.0%} of the rows, against {usual:.0%}"
        noise = np.sqrt(self.shares).sum() / 2 + np.sqrt(np.log(1 / alarms) / 2)
        distance = np.abs(shares - self.shares).sum() / 2
        if distance > FARTHEST + noise / np.sqrt(rows):
            return f"has other values in {distance:.0%} of the rows"
        return ""


@dataclass(frozen=True)
class Likeness:
    histograms: list[Histogram]
    rows_per_person: float

    @classmethod
    def of(cls, x: np.ndarray, features: TableFeatures | None, rows_per_person: float) -> Likeness:
        columns = input_columns(_sample(x), features)
        return cls([Histogram.of(values, count) for _, values, count in columns], rows_per_person)

    def require(self, x: np.ndarray, features: TableFeatures | None) -> None:
        x = _sample(x)
        columns = [(name, values) for name, values, _ in input_columns(x, features)]
        require_like(columns, self.histograms, len(x) / self.rows_per_person)


def require_like(
    columns: Sequence[tuple[str, np.ndarray]], histograms: Sequence[Histogram], rows: float
) -> None:
    """The named values weigh as `rows` independent ones."""
    alarms = FALSE_ALARMS / len(histograms)
    changes = [
        f"{name!r} {change}"
        for (name, values), histogram in zip(columns, histograms, strict=True)
        if len(values) and (change := histogram.change(values, max(1, rows), alarms))
    ]
    if changes:
        raise UnlikeRowsError(
            "the rows are unlike those that the fit was checked on, so the output may "
            f"leak: {list_some(changes)}. Correct the table, or fit again, on such rows "
            "or without the column"
        )


def input_columns(
    x: np.ndarray, features: TableFeatures | None
) -> Iterator[tuple[str, np.ndarray, int]]:
    """Each input's name, values and number of categories. NaN stands for what was filled in."""
    start = 0
    for column in features.columns if features else [None] * x.shape[1]:
        block = x[:, start : start + (column.width if column else 1)]
        name = column.name if column else f"x{start}"
        start += block.shape[1]
        if isinstance(column, Category):
            known = block[:, [value != "" for value in column.values]].any(1)
            yield name, np.where(known, block.argmax(1), np.nan), column.width
        else:  # a gap became the mean, which is 0 once standardised
            yield name, np.where(block[:, 0] == 0, np.nan, block[:, 0]), 0


def _sample(x: np.ndarray) -> np.ndarray:
    if len(x) <= MOST_ROWS:
        return x
    return x[np.sort(np.random.default_rng(0).choice(len(x), MOST_ROWS, replace=False))]
