"""A mixed table as a matrix of features, by preprocessing that is saved with the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.labels import Attribute
from fairrep.core.messages import find_columns
from fairrep.tabular.cells import (
    Reading,
    as_dates,
    as_days,
    category_keys,
    interpret,
    is_text,
    plain_columns,
    require_typed,
)
from fairrep.tabular.people import People, named_like_an_id, person_columns

MOST_CATEGORIES = 100
FEWEST_ROWS_A_CATEGORY = 5  # a rarer value teaches nothing, and may name a person
MANY_VALUES = 50
NOTED_SHARE = 0.01
COPY = "is a copy of a sensitive column"
NAMES_PEOPLE = "seems to name people"
MAX_VALUES = 2 * 10**9


@dataclass(frozen=True)
class Number:
    """Standardised. A missing value becomes the mean and, if training had any, sets a flag."""

    name: str
    mean: float
    spread: float
    flagged: bool
    dates: bool

    @property
    def width(self) -> int:
        return 1 + self.flagged

    def encode(self, column: pd.Series) -> np.ndarray:
        if column.notna().any() and (as_days(column) is not None) != self.dates:
            raise ValueError(
                f"column {column.name!r} held {'dates' if self.dates else 'numbers'} in training, "
                f"but has '{column.dropna().iloc[0]}' now"
            )
        values = (numbers_of(column) - self.mean) / self.spread
        return np.column_stack([np.nan_to_num(values), np.isnan(values)][: self.width])


@dataclass(frozen=True)
class Category:
    """One-hot, with "" for missing. A rare or new value has no column of its own."""

    name: str
    values: list[str]
    others: float = 0.0  # the share of the training rows that had none of them

    @property
    def width(self) -> int:
        return len(self.values)

    def positions(self, column: pd.Series) -> np.ndarray:
        codes, cells = pd.factorize(column, use_na_sentinel=False)
        keys = category_keys(pd.Series(cells), set(self.values)).fillna("")
        return pd.Index(self.values).get_indexer(keys)[codes]

    def encode(self, column: pd.Series) -> np.ndarray:
        return (np.arange(self.width)[:, None] == self.positions(column)).T  # the matrix's layout


@dataclass(frozen=True)
class TableFeatures:
    columns: list[Number | Category]
    left_out: dict[str, str]  # column: why
    readings: dict[str, Reading] = field(default_factory=dict)  # of columns that came as text

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        sensitive: Sequence[Attribute] = (),
        people: People | None = None,
        rows: np.ndarray | slice = slice(None),
    ) -> TableFeatures:
        """What a column is, all rows decide. Its mean or categories come from `rows`."""
        table = plain_columns(table)
        require_typed(table)
        people = people or People(None, person_columns(table, sensitive))
        sensitive, codes = [one.take(rows) for one in sensitive], people.take(rows).codes
        found: dict[str, Number | Category | str] = {}
        readings = {}
        for name, column in table.items():
            column, form = as_dates(column.rename(str(name)).infer_objects())
            if name in people.columns:
                found[column.name] = NAMES_PEOPLE
            else:
                found[column.name] = feature_of(column, sensitive, codes, rows)
            if form and isinstance(found[column.name], Number):
                readings[column.name] = Reading("date", form)
        left_out = {name: why for name, why in found.items() if isinstance(why, str)}
        columns = [one for one in found.values() if not isinstance(one, str)]
        if not columns:
            reasons = "".join(f"; {name!r} {why}" for name, why in left_out.items())
            raise ValueError(f"no column is left to learn from{reasons}")
        return cls(columns, left_out, readings)

    def notes(self) -> list[str]:
        return [f"{name!r} {why} and is left out" for name, why in self.left_out.items()] + [
            f"{one.name!r} keeps its {one.width} commonest values, and {one.others:.0%} of the "
            "rows have none of them; merge rare values to use those rows"
            for one in self.columns
            if isinstance(one, Category) and one.others >= NOTED_SHARE
        ]

    def unknown_values(self, table: pd.DataFrame) -> list[str]:
        """A note for each column with categories that training did not keep."""
        return [
            f"{one.name!r} has a new, rare or missing value in {count:,} of {len(table):,} rows, "
            "which counts as none of its categories"
            for one, name in zip(self.columns, self._found_in(table), strict=True)
            if isinstance(one, Category) and (count := (one.positions(table[name]) < 0).sum())
        ]

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Columns are found by name; their order and any others do not matter."""
        table = plain_columns(table)
        table = table[self._found_in(table)].set_axis([one.name for one in self.columns], axis=1)
        typed = interpret(table[[n for n in self.readings if is_text(table[n])]], self.readings)[0]
        ends = np.cumsum([column.width for column in self.columns])
        require_size(len(table), ends[-1])
        matrix = np.empty((ends[-1], len(table)), dtype=np.float32).T
        for one, end in zip(self.columns, ends, strict=True):
            matrix[:, end - one.width : end] = one.encode(typed.get(one.name, table[one.name]))
        return matrix

    def _found_in(self, table: pd.DataFrame) -> list[str]:
        return find_columns(table, [column.name for column in self.columns])


def require_size(rows: int, width: int) -> None:
    if rows * width > MAX_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} features are beyond the limit of {MAX_VALUES:,} values; "
            "use fewer rows at a time"
        )


def is_identifier(column: pd.Series) -> bool:
    """Text that hardly repeats, or whole numbers that do not and are a counter, or long, or named
    like an ID. What is marked as categorical never is one."""
    if types.is_numeric_dtype(column):
        numbers = column.dropna().to_numpy(np.float64)
        if len(numbers) <= MANY_VALUES or np.any(numbers != numbers.round()):
            return False
        distinct = column.nunique() / len(numbers)
        counts_up = distinct > 0.95 and np.ptp(numbers) < 2 * len(numbers)
        digits = np.floor(np.log10(numbers.clip(1))) + 1
        # A code with a leading zero comes a digit short, and a large amount is often round.
        long = digits.max() >= 8 and np.mean(digits == digits.max()) > 0.8 and (column % 10).any()
        return bool(counts_up or (distinct > 0.5 and (long or named_like_an_id(column))))
    if not is_text(column) or as_days(column) is not None:
        return False
    counts = column.value_counts()
    repeated = counts[counts >= FEWEST_ROWS_A_CATEGORY][:MOST_CATEGORIES]
    # With few rows to a value, as with a patient's visits, the values name people.
    least = 1 / 2 if counts.mean() < MANY_VALUES else 1 / 20
    return len(counts) > MANY_VALUES and repeated.sum() < least * counts.sum()


def copies(column: pd.Series, attribute: Attribute) -> bool:
    """Whether the column is the attribute under other names or in other units."""
    known = column.notna().to_numpy()
    if known.sum() < len(column) / 2:
        return False
    values = attribute.values[known]
    if not attribute.classes:
        if not types.is_numeric_dtype(column) or column.nunique() < 2:
            return False
        return bool(abs(np.corrcoef(numbers_of(column)[known], values)[0, 1]) > 0.999)
    if column[:1000].nunique() > 4 * attribute.classes:
        return False
    codes, distinct = pd.factorize(category_keys(column[known]))
    pairs = len(np.unique(codes * attribute.classes + values))
    return pairs == len(distinct) == len(np.unique(values)) > 1


def feature_of(
    column: pd.Series,
    sensitive: Sequence[Attribute] = (),
    people: np.ndarray | None = None,
    rows: np.ndarray | slice = slice(None),
) -> Number | Category | str:
    """The column's encoding, or why it has none. `sensitive` and `people` are of `rows`."""
    column = column.infer_objects()
    if is_identifier(column):
        return "looks like an identifier"
    column = column.iloc[rows]
    if any(copies(column, attribute) for attribute in sensitive):
        return COPY
    numeric = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    if numeric or as_days(column) is not None:
        values = numbers_of(column)
        known = values[~np.isnan(values)]
        if len(known) and (np.ptp(known) or len(known) < len(values)):
            spread = float(known.std()) if np.ptp(known) else 1.0
            flagged = len(known) < len(values)
            return Number(column.name, float(known.mean()), spread, flagged, not numeric)
        return "is constant"
    keys = every_key = category_keys(column).fillna("")
    if people is not None:  # one person's many rows do not make a value common
        keys = keys[
            ~pd.DataFrame({"key": keys.to_numpy(), "person": people}).duplicated().to_numpy()
        ]
    counts = keys.value_counts().sort_index()
    common = counts[counts >= FEWEST_ROWS_A_CATEGORY].nlargest(MOST_CATEGORIES)
    if len(counts) < 2 or common.empty:
        return "is constant" if len(counts) < 2 else "has no value that repeats enough"
    return Category(column.name, sorted(common.index), 1 - every_key.isin(common.index).mean())


def numbers_of(column: pd.Series) -> np.ndarray:
    days = as_days(column)
    numbers = pd.to_numeric(column, errors="coerce") if days is None else days
    values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    if (bad := np.isinf(values) | (np.isnan(values) & column.notna().to_numpy())).any():
        raise ValueError(
            f"column {column.name!r} holds numbers, but one row has '{column[bad].iloc[0]}'"
        )
    return values
