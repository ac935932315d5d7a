"""The values that a column takes, in bins, with real cells to draw from each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.labels import MAX_FLOAT_CLASSES
from fairrep.tabular.cells import as_days, category_keys, is_text
from fairrep.tabular.features import FEWEST_ROWS_A_CATEGORY, numbers_of

BINS, FEWEST_ROWS_A_SPIKE = 32, 200
TAILS, FEWEST_ROWS_A_TAIL = (0.001, 0.004, 0.012), 20  # the ends of a range are far apart
MOST_CATEGORIES, MOST_CELLS_A_BIN, FEW_SPELLINGS = 499, 512, 4


@dataclass(frozen=True)
class Domain:
    """The bins are the ranges of a number or the common categories, then gaps, then all others.

    Nothing is ever drawn from the last, so no rare text is stored or written.
    """

    name: str
    numeric: bool
    keys: np.ndarray  # each bin's lowest number, or its category
    starts: np.ndarray  # where each bin's cells start, and where the last one's end
    cells: pd.DataFrame  # real ones: `plain`, `typed` as they were read, and `written`

    @classmethod
    def of(
        cls,
        typed: pd.Series,
        written: pd.Series,
        people: np.ndarray | None = None,
        *,
        categorical: bool = False,
    ) -> Domain:
        is_number = types.is_numeric_dtype(typed) and not types.is_bool_dtype(typed)
        numeric = not categorical and (is_number or as_days(typed) is not None)
        plain = _plain(typed, numeric)
        keys = _edges(plain.dropna().to_numpy()) if numeric else _common(plain, people)
        bins = _bins(plain, keys, numeric)
        columns = {"plain": plain, "typed": typed, "written": written}
        cells = pd.DataFrame({name: one.reset_index(drop=True) for name, one in columns.items()})
        order = np.lexsort([plain, bins]) if numeric else np.argsort(bins, kind="stable")
        members = np.split(order, np.bincount(bins, minlength=len(keys) + 2).cumsum()[:-1])
        spellings = pd.factorize(written, use_na_sentinel=False)[0]
        pools = [_pool(rows, spellings, cells["plain"]) for rows in members[:-1]] + [order[:0]]
        chosen = cells.iloc[np.concatenate(pools)].reset_index(drop=True)
        starts = np.cumsum([0, *map(len, pools)])
        return cls(str(typed.name), numeric, keys, starts, _without_unused(chosen))

    @property
    def size(self) -> int:
        return len(self.keys) + 2

    @property
    def ranked(self) -> int:
        return len(self.keys) if self.numeric else 0

    @cached_property
    def drawable(self) -> np.ndarray:
        return np.diff(self.starts) > 0

    def plain(self, typed: pd.Series) -> pd.Series:
        """Numbers and dates as floats, and each category in one spelling."""
        return _plain(typed, self.numeric)

    def bins(self, plain: pd.Series) -> np.ndarray:
        return _bins(plain, self.keys, self.numeric)

    def draw(self, bins: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """For each bin, the position of one of its cells."""
        return self.starts[bins] + (uniform * np.diff(self.starts)[bins]).astype(np.int64)

    def require_classes(self, typed: pd.Series) -> None:
        """As a label to predict."""
        if self.numeric or not 2 <= len(self.keys) <= MAX_FLOAT_CLASSES:
            raise ValueError(
                f"{self.name!r} needs 2 to {MAX_FLOAT_CLASSES} classes of {FEWEST_ROWS_A_CATEGORY} "
                f"rows or more here, and has {typed.nunique():,} different values"
            )

    def is_rare(self, typed: pd.Series) -> np.ndarray:
        if self.numeric:
            return np.zeros(len(typed), dtype=bool)
        return self.bins(self.plain(typed)) == self.size - 1

    def spelt(self, plain: pd.Series) -> pd.Series:
        """Each value as it is written. A number that has no cell becomes the next that has."""
        positions = self.starts[self.bins(plain)]
        if self.numeric:
            numbers, known = self.cells["plain"].dropna().to_numpy(), plain.notna().to_numpy()
            first = np.searchsorted(numbers[:-1], plain[known])
            ends = np.searchsorted(numbers, numbers[first], side="right")
            positions[known] = np.random.default_rng(0).integers(first, ends)  # a day's many times
        return self.cells["written"].iloc[positions].reset_index(drop=True)

    def replaced(self, column: pd.Series, positions: np.ndarray, form: str) -> pd.Series:
        """`column` with the cells at `positions`, and with its own where those are −1."""
        cells = self.cells[form]
        if is_text(cells) and not is_text(column):  # the file of the fit had another format
            cells = self.cells["typed"]
        if (positions >= 0).any():
            both = pd.concat([_like(cells, column), column], ignore_index=True)
            own = len(cells) + np.arange(len(column))
            taken = both.iloc[np.where(positions < 0, own, positions)]
            column = taken.set_axis(column.index).rename(column.name)
        if isinstance(column.dtype, pd.CategoricalDtype):  # the type must not list rare values
            listed = column.cat.categories
            common = listed.isin(cells.unique()) | listed.isin(column.unique())
            column = column.cat.set_categories(listed[common])
        return column


def _plain(typed: pd.Series, numeric: bool) -> pd.Series:
    if not numeric:
        return category_keys(typed)
    return pd.Series(numbers_of(typed), typed.index, name=typed.name)


def _bins(plain: pd.Series, keys: np.ndarray, numeric: bool) -> np.ndarray:
    if numeric:
        found = np.searchsorted(keys[1:], plain, side="right") if len(keys) else np.ones(len(plain))
    else:
        found = pd.Index(keys, dtype="string").get_indexer(plain)
        found[found < 0] = len(keys) + 1
    return np.where(plain.isna(), len(keys), found).astype(np.int16)


def _edges(numbers: np.ndarray) -> np.ndarray:
    """Bins of about equal size. A value that many rows share has one to itself."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= BINS:
        return values
    spikes = counts >= np.clip(FEWEST_ROWS_A_SPIKE, len(numbers) / (2 * BINS), len(numbers) / BINS)
    rest = np.where(spikes, 0, counts)
    tails = np.array([tail for tail in TAILS if tail * rest.sum() >= FEWEST_ROWS_A_TAIL])
    cuts = np.union1d(np.linspace(0, 1, max(BINS - spikes.sum(), 8) + 1), [*tails, *1 - tails])
    places = np.searchsorted(cuts[1:-1], (rest.cumsum() - rest / 2) / max(rest.sum(), 1))
    return values[np.r_[True, (np.diff(places) > 0) | spikes[1:] | spikes[:-1]]]


def _common(keys: pd.Series, people: np.ndarray | None) -> np.ndarray:
    if people is not None:  # one person's many rows do not make a value common
        keys = pd.DataFrame({"key": keys, "person": people}).drop_duplicates()["key"]
    counts = keys.value_counts().sort_index()
    common = counts[counts >= FEWEST_ROWS_A_CATEGORY].nlargest(MOST_CATEGORIES)
    return np.array(sorted(common.index), dtype=object)


def _pool(rows: np.ndarray, spellings: np.ndarray, plain: pd.Series) -> np.ndarray:
    """Of a range, rows that are evenly spread over it; of one value, the commonest spelling."""
    found, first, counts = np.unique(spellings[rows], return_index=True, return_counts=True)
    is_one = len(rows) and plain.iloc[rows[[0, -1]]].nunique() < 2
    if is_one and (len(found) <= FEW_SPELLINGS or is_text(plain)):  # a day has many times
        return rows[[first[counts.argmax()]]]
    count = min(len(rows), MOST_CELLS_A_BIN)
    return rows[((np.arange(count) + 0.5) * len(rows) / max(count, 1)).astype(np.int64)]


def _without_unused(cells: pd.DataFrame) -> pd.DataFrame:
    """A categorical type would still list the rare values."""
    coded = cells.select_dtypes("category")
    return cells.assign(**{name: one.cat.remove_unused_categories() for name, one in coded.items()})


def _like(cells: pd.Series, column: pd.Series) -> pd.Series:
    """The cells in the column's type, if it can hold them."""
    if is_text(cells) and types.infer_dtype(column) == "boolean":
        keys = category_keys(cells)
        if keys.dropna().isin(["0", "1"]).all():
            cells = (keys == "1").astype("boolean")
    elif is_text(column) and not is_text(cells):
        cells = cells.astype("string")
    try:
        cast = cells.astype(column.dtype)
    except ValueError, TypeError:
        return cells
    return cast if cast.astype(cells.dtype).equals(cells) else cells
