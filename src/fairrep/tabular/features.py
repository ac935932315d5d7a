"""A mixed table as a matrix of features, by preprocessing that is saved with the encoder."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.labels import Attribute
from fairrep.core.messages import find_columns
from fairrep.tabular.cells import as_days, category_keys, plain_columns, require_no_stray_text
from fairrep.tabular.people import People, person_columns

MOST_CATEGORIES = 100
FEWEST_ROWS_A_CATEGORY = 5  # a rarer value teaches nothing, and may name a person
MANY_VALUES = 50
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
        values = (_numbers(column) - self.mean) / self.spread
        return np.column_stack([np.nan_to_num(values), np.isnan(values)][: self.width])


@dataclass(frozen=True)
class Category:
    """One-hot, with "" for missing. A rare or new value has no column of its own."""

    name: str
    values: list[str]

    @property
    def width(self) -> int:
        return len(self.values)

    def encode(self, column: pd.Series) -> np.ndarray:
        positions = pd.Index(self.values).get_indexer(category_keys(column).fillna(""))
        return positions[:, None] == np.arange(self.width)


@dataclass(frozen=True)
class TableFeatures:
    columns: list[Number | Category]
    left_out: dict[str, str]  # column: why

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        sensitive: Sequence[Attribute] = (),
        people: People | None = None,
    ) -> "TableFeatures":
        table = plain_columns(table)
        people = people or People(None, person_columns(table, sensitive))
        found = {
            str(name): NAMES_PEOPLE
            if name in people.columns
            else feature_of(column.rename(str(name)), sensitive, people.codes)
            for name, column in table.items()
        }
        left_out = {name: why for name, why in found.items() if isinstance(why, str)}
        columns = [one for one in found.values() if not isinstance(one, str)]
        if not columns:
            reasons = "".join(f"; {name!r} {why}" for name, why in left_out.items())
            raise ValueError(f"no column is left to learn from{reasons}")
        return cls(columns, left_out)

    def notes(self) -> list[str]:
        return [f"{name!r} {why} and is left out" for name, why in self.left_out.items()]

    def announced(self) -> "TableFeatures":
        """The notes as warnings, for callers of the library."""
        for note in self.notes():
            warnings.warn(note, stacklevel=4)
        return self

    def unknown_values(self, table: pd.DataFrame) -> list[str]:
        """A note for each column with categories that training did not keep."""
        notes = []
        for column in (one for one in self.columns if isinstance(one, Category)):
            keys = category_keys(table[find_columns(table, [column.name])[0]]).fillna("")
            if count := int((~keys.isin(column.values)).sum()):
                notes.append(
                    f"{column.name!r} has a new, rare or missing value in {count:,} of "
                    f"{len(table):,} rows, which counts as none of its categories"
                )
        return notes

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Columns are found by name; their order and any others do not matter."""
        table = plain_columns(table)
        names = find_columns(table, [column.name for column in self.columns])
        ends = np.cumsum([column.width for column in self.columns])
        require_size(len(table), ends[-1])
        matrix = np.empty((ends[-1], len(table)), dtype=np.float32).T
        for column, name, end in zip(self.columns, names, ends, strict=True):
            matrix[:, end - column.width : end] = column.encode(table[name])
        return matrix


def require_size(rows: int, width: int) -> None:
    if rows * width > MAX_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} features are beyond the limit of {MAX_VALUES:,} values; "
            "use fewer rows at a time"
        )


def is_mixed(given: object) -> bool:
    """Whether it is a data frame with anything but numbers, or with gaps."""
    return isinstance(given, pd.DataFrame) and not all(
        types.is_numeric_dtype(column) and column.notna().all() for _, column in given.items()
    )


def is_identifier(column: pd.Series) -> bool:
    """Text that hardly repeats, or unique whole numbers that count the rows or are long codes."""
    if types.is_integer_dtype(column):
        if len(column) <= MANY_VALUES or not column.is_unique:
            return False
        low, high = int(column.min()), int(column.max())
        counts_up = column.is_monotonic_increasing or high - low < 2 * len(column)
        return counts_up or (low >= 10**7 and len(str(low)) == len(str(high)))
    if types.is_numeric_dtype(column) or as_days(column) is not None:
        return False
    counts = column.value_counts()
    require_no_stray_text(column)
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
        return bool(abs(np.corrcoef(_numbers(column)[known], values)[0, 1]) > 0.999)
    if column[:1000].nunique() > 4 * attribute.classes:
        return False
    codes, distinct = pd.factorize(category_keys(column[known]))
    pairs = len(np.unique(codes * attribute.classes + values))
    return pairs == len(distinct) == len(np.unique(values)) > 1


def feature_of(
    column: pd.Series, sensitive: Sequence[Attribute] = (), people: np.ndarray | None = None
) -> Number | Category | str:
    """The column's encoding, or why it has none."""
    column = column.infer_objects()
    if is_identifier(column):
        return "looks like an identifier"
    if any(copies(column, attribute) for attribute in sensitive):
        return COPY
    numeric = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    if numeric or as_days(column) is not None:
        values = _numbers(column)
        known = values[~np.isnan(values)]
        if len(known) and (np.ptp(known) or len(known) < len(values)):
            spread = float(known.std()) if np.ptp(known) else 1.0
            flagged = len(known) < len(values)
            return Number(column.name, float(known.mean()), spread, flagged, not numeric)
        return "is constant"
    keys = category_keys(column).fillna("")
    if people is not None:  # one person's many rows do not make a value common
        keys = keys[
            ~pd.DataFrame({"key": keys.to_numpy(), "person": people}).duplicated().to_numpy()
        ]
    counts = keys.value_counts().sort_index()
    common = counts[counts >= FEWEST_ROWS_A_CATEGORY].nlargest(MOST_CATEGORIES)
    if len(counts) < 2 or common.empty:
        return "is constant" if len(counts) < 2 else "has no value that repeats enough"
    return Category(column.name, sorted(common.index))


def _numbers(column: pd.Series) -> np.ndarray:
    days = as_days(column)
    numbers = pd.to_numeric(column, errors="coerce") if days is None else days
    values = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    if (bad := np.isinf(values) | (np.isnan(values) & column.notna().to_numpy())).any():
        raise ValueError(
            f"column {column.name!r} holds numbers, but one row has '{column[bad].iloc[0]}'"
        )
    return values
