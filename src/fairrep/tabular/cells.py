"""What a column of text means: numbers in either convention, dates, or categories."""

import itertools
import re

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.messages import name_key

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?"]
MANY_NUMBERS = 20
FORMULA_START = r"[=+\-@\t\r]"  # a spreadsheet runs a cell that starts so
NUMBER = r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{0} ']\d{{3}})+)(?:{1}\d*)?|{1}\d+)(?:[eE][-+]?\d+)?"
CONVENTIONS = {".": NUMBER.format(",", r"\."), ",": NUMBER.format(".", ",")}
DATE = r"(\d{1,4}|[A-Za-z]{3,9})[-/. ]+(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{1,4})(?:[ T]\d\d?:.*)?"


def is_text(column: pd.Series) -> bool:
    return types.is_object_dtype(column) or isinstance(column.dtype, pd.StringDtype)


def tidy(column: pd.Series) -> pd.Series:
    """Text without padding or a formula guard, and missing where it says so."""
    text = (
        column.astype("string").str.strip().str.replace(f"^'({FORMULA_START})", r"\1", regex=True)
    )
    return text.mask(text.isin(MISSING))


def decimal_marks(text: pd.Series) -> list[str]:
    """The decimal marks under which every cell is a number."""
    cells = _bare(pd.Series(text.dropna().unique(), dtype="string"))
    return [mark for mark, pattern in CONVENTIONS.items() if cells.str.fullmatch(pattern).all()]


def as_numbers(text: pd.Series, mark: str) -> pd.Series:
    grouping = "[, ']" if mark == "." else "[. ']"
    plain = _bare(text).str.replace(grouping, "", regex=True).str.replace(",", ".")
    numbers = plain.astype("Float64").astype(float) / np.where(
        text.str.endswith("%").fillna(False), 100, 1
    )
    whole = numbers.notna().all() and (numbers % 1 == 0).all() and numbers.abs().max() < 2**53
    return numbers.astype(np.int64) if whole else numbers


def _bare(text: pd.Series) -> pd.Series:
    spaced = text.str.replace("[\u00a0\u202f]", " ", regex=True).str.replace("−", "-")
    return spaced.str.replace(r"[$€£] ?| ?[$€£%]$", "", regex=True)


def as_days(column: pd.Series) -> pd.Series | None:
    """A column of dates as days since 1970, without the time of day; None for any other."""
    if types.is_datetime64_any_dtype(column):
        return (column.dt.tz_localize(None) - pd.Timestamp(0)).dt.days.astype(float)
    filled = column.dropna()
    if not is_text(column) or filled.empty or not re.fullmatch(DATE, str(filled.iloc[0])):
        return None
    text = column.astype("string").str.replace(f"^{DATE}$", r"\1 \2 \3", regex=True)
    orders = ("%Y {} %d", "%d {} %Y", "{} %d %Y", "%d {} %y", "{} %d %y")
    readings = [
        pd.to_datetime(text, format=order.format(month), errors="coerce")
        for order, month in itertools.product(orders, ("%m", "%b", "%B"))
    ]
    complete = [dates for dates in readings if dates.count() == len(filled)]
    if any(not dates.equals(complete[0]) for dates in complete):
        raise ValueError(
            f"column {column.name!r} has dates such as {filled.iloc[0]!r} that can be read day "
            "first or month first; write them as YYYY-MM-DD"
        )
    best = max(readings, key=pd.Series.count)
    if not complete and best.count() > len(filled) / 2:
        odd = column[best.isna() & column.notna()].iloc[0]
        raise ValueError(
            f"column {column.name!r} holds dates, but {odd!r} is not one like the rest"
        )
    return as_days(complete[0]) if complete else None


def category_keys(column: pd.Series) -> pd.Series:
    """One spelling per category: 'Male' and ' male' agree, as do 1, 1.0, '01' and True."""
    codes, values = pd.factorize(column)
    keys = np.array([*map(_key, values), None], dtype=object)
    return pd.Series(keys[codes], index=column.index, name=column.name, dtype="string")


def _key(value: object) -> str:
    text = name_key(value)
    whole = re.fullmatch(r"(?:\+|(-))?0*(\d+)(?:\.0*)?", text)
    return (whole[1] or "") + whole[2] if whole else {"true": "1", "false": "0"}.get(text, text)


def plain_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Decimals and durations as floats, and a column of vectors `v` as the columns v0, v1, …"""
    if not any(dtype.kind in "Om" for dtype in table.dtypes):
        return table
    return pd.concat([_plain(column) for _, column in table.items()], axis=1)


def _plain(column: pd.Series) -> pd.Series | pd.DataFrame:
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    filled = column.dropna() if types.is_object_dtype(column) else column[:0]
    if filled.empty or types.is_scalar(filled.iloc[0]):
        return column.astype(float) if types.infer_dtype(filled) == "decimal" else column
    try:
        vectors = np.array(column.tolist(), dtype=float)
        return pd.DataFrame(vectors, column.index).add_prefix(str(column.name))
    except (ValueError, TypeError):
        raise ValueError(
            f"column {column.name!r} must hold single values, or vectors of one length in all rows"
        ) from None


def require_no_stray_text(column: pd.Series) -> None:
    """A few words among numbers would otherwise turn a whole measurement into categories."""
    if is_text(column) and column.nunique() > MANY_NUMBERS:
        values = pd.Series(column.dropna().unique()).astype(str)
        words = values[pd.to_numeric(values.str.replace(",", "."), errors="coerce").isna()]
        if 0 < len(words) < len(values) / 4:
            raise ValueError(
                f"column {column.name!r} holds numbers, but also {words.iloc[0]!r}; correct or "
                "empty those cells, or mark the column as categorical"
            )
