"""What a column's cells mean: numbers in either convention, dates, or categories."""

import itertools
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.containers import native
from fairrep.core.messages import name_key

SHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", *SHEET_ERRORS]
MANY_NUMBERS, FEW_WORDS = 20, 5
FORMULA_START = r"[=+\-@\t\r]"  # a spreadsheet runs a cell that starts so
NUMBER = r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{0} ']\d{{3}})+)(?:{1}\d*)?|{1}\d+)(?:[eE][-+]?\d+)?"
CONVENTIONS = {".": NUMBER.format(",", r"\."), ",": NUMBER.format(".", ",")}
SIGN_OR_UNIT = r"^\(|[-)]$| [a-z]{1,3}$"
DATE = (
    r"(\d{1,4}|[A-Za-z]{3,9})([-/. ]+)(\d{1,2}|[A-Za-z]{3,9})([-/., ]+)(\d{1,4})(?:[ T]\d\d?:.*)?"
)
DATE_ORDERS = ("%Y {} %d", "%d {} %Y", "{} %d %Y", "%d {} %y", "{} %d %y")


@dataclass(frozen=True)
class Reading:
    """How a column is read. It is decided on all rows of the first file, and kept for others."""

    kind: str  # number, date, text, or category for what the user marked so
    form: str = ""  # the decimal mark or the dates' format, if the cells showed one
    missing: list[str] = field(default_factory=list)  # words, beyond the usual ones


def is_text(column: pd.Series) -> bool:
    return types.is_object_dtype(column) or isinstance(column.dtype, pd.StringDtype)


def tidy(column: pd.Series, missing: Collection[str] = ()) -> pd.Series:
    """Text without padding or a formula guard, and missing where it says so."""

    def tidied(cells: pd.Series) -> pd.Series:
        text = cells.str.strip().str.replace(f"^'({FORMULA_START})", r"\1", regex=True)
        declared = text.str.lower().isin([word.strip().lower() for word in missing])
        return text.mask(text.isin(MISSING) | declared)

    return _by_value(column, tidied)


def interpret(
    table: pd.DataFrame,
    earlier: Mapping[str, Reading],
    missing: Collection[str] = (),
    separator: str = "",
) -> tuple[pd.DataFrame, dict[str, Reading]]:
    """Text as numbers or dates where it all is, and each column's reading.

    A column keeps the kind of its `earlier` reading, and the form too unless the cells rule it
    out. `separator` is that of a text file, in which only a point makes a float.
    """
    words = {n: [*missing, *(earlier[n].missing if n in earlier else [])] for n in table}
    columns = {name: _cleared(column, words[name]) for name, column in table.items()}
    marks = {
        name: _marks(column, table[name]) if is_text(column) else ["."]
        for name, column in columns.items()
        if (name not in earlier or earlier[name].kind == "number")
        and (is_text(column) or (separator and types.is_float_dtype(table[name])))
    }
    known = {name: earlier[name].form for name in marks if name in earlier and earlier[name].form}
    if any(marks[name] in (["."], [","]) and marks[name] != [known[name]] for name in known):
        known = {}  # this file is in the other convention
    certain = {found[0] for found in marks.values() if len(found) == 1} - {""} or {*known.values()}
    readings = {}
    for name, column in columns.items():
        before, mark = earlier.get(name), None
        if found := marks.get(name):
            mark = known.get(name) or (
                _either(column, certain, separator) if found[1:] else found[0]
            )
        columns[name], kind, form = _typed(column, before, mark)
        readings[name] = Reading(before.kind if before else kind, form, words[name])
    return pd.DataFrame(columns, table.index, copy=False), readings


def _typed(
    column: pd.Series, before: Reading | None, mark: str | None
) -> tuple[pd.Series, str, str]:
    """The column's values, kind and form. It has a `mark` if its cells are numbers."""
    kind, form = before.kind if before else "", mark or ""
    if kind in ("text", "category"):
        return column.astype("category") if kind == "category" else column, kind, ""
    if mark is None:
        column, form = as_dates(column, before.form if before else "", strict=bool(before))
    elif is_text(column):
        numbers = _as_numbers(column, mark)
        is_code = not (kind or mark) and numbers.abs().max() >= 2**53  # a float would round it
        column = column if is_code else numbers
    numeric = column.dtype.kind in ("biuf" if kind else "iuf")
    found = "number" if numeric else "date" if column.dtype.kind == "M" else "text"
    if kind and kind != found and len(cells := column.dropna().astype("string")):
        odd = [*(_words(cells) if kind == "number" else ()), cells.iloc[0]][0]
        raise ValueError(
            f"column {column.name!r} held {kind}s before, but has {odd!r} now; correct it or, if "
            "it means missing, pass it as --missing"
        )
    return column, found, form


def require_typed(table: pd.DataFrame) -> None:
    """Refuse what is text only by a few odd cells: a measurement would become categories."""
    for column in (one for _, one in table.items() if is_text(one)):
        if as_dates(column)[1]:
            continue
        counts = column.astype("string").value_counts()
        words = counts[_words(counts.index.to_series())]
        # (2.1), 2.1- and 2.1 kg are no labels, however many of them there are.
        labels = _words(words.index.to_series().str.replace(SIGN_OR_UNIT, "", regex=True))
        among_many = len(counts) > MANY_NUMBERS and len(labels) < len(counts) / 4
        if len(words) and (among_many or words.sum() < min(FEW_WORDS, counts.sum() / 20)):
            raise ValueError(
                f"column {column.name!r} holds numbers, but also {words.index[0]!r}; correct those "
                "cells, pass the word as --missing, or mark the column as categorical"
            )


def as_days(column: pd.Series) -> pd.Series | None:
    """A column of dates as days since 1970, without the time of day; None for any other."""
    dates = as_dates(column)[0]
    if not types.is_datetime64_any_dtype(dates):
        return None
    return (dates.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")).dt.days.astype(float)


def category_keys(column: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """One spelling per category: 'Male' and ' male' agree, as do 1, 1.0, '01' and True.

    A spelling among the `known` keys stays, though it is not in Unicode's usual form.
    """

    def key(value: object) -> str:
        text = " ".join(str(value).split()).casefold()
        text = text if text in known else name_key(text)
        whole = re.fullmatch(r"(?:\+|(-))?0*(\d+)(?:\.0*)?", text)
        return (whole[1] or "") + whole[2] if whole else {"true": "1", "false": "0"}.get(text, text)

    codes, values = pd.factorize(column)
    keys = pd.array([*map(key, values), None], dtype="string")
    return pd.Series(keys[codes], index=column.index, name=column.name)


def unaltered(read: pd.Series, written: pd.Series) -> pd.Series:
    """The column as it was read or, where that changes a cell such as 007, as it was written."""
    same = read.astype("string").equals(written.astype("string"))
    return read if same else written.astype("string") if is_text(written) else written


def plain_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Decimals and durations as floats, and a column of vectors `v` as the columns v0, v1, …"""
    table = native(table)
    if not any(dtype.kind in "Om" for dtype in table.dtypes):
        return table
    return pd.concat([_plain(column) for _, column in table.items()], axis=1)


def _plain(column: pd.Series) -> pd.Series | pd.DataFrame:
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    filled = column.dropna() if types.is_object_dtype(column) else column[:0]
    if filled.empty or not types.is_list_like(filled.iloc[0]):
        return column.astype(float) if types.infer_dtype(filled) == "decimal" else column
    try:
        vectors = np.array(column.tolist(), dtype=float)
        return pd.DataFrame(vectors, column.index).add_prefix(str(column.name))
    except ValueError, TypeError:
        raise ValueError(
            f"column {column.name!r} must hold single values, or vectors of one length in all rows"
        ) from None


def _by_value(column: pd.Series, function: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """`function` sees each distinct cell once, as text."""
    codes, values = pd.factorize(text := column.astype("string"))
    if (results := function(pd.Series(values))).equals(pd.Series(values)):
        return text
    cells = results.array.take(codes, allow_fill=True)
    return pd.Series(cells, column.index, results.dtype, column.name)


def _cleared(column: pd.Series, missing: Collection[str]) -> pd.Series:
    if types.is_object_dtype(column):  # as from a sheet, whose numbers need no reading
        column = column.mask(tidy(column, missing).isna()).infer_objects()
    if missing and types.is_numeric_dtype(column):
        return column.mask(column.isin(pd.to_numeric(list(missing), errors="coerce")))
    return tidy(column, missing) if is_text(column) else column


def _marks(text: pd.Series, given: pd.Series) -> list[str]:
    """The decimal marks under which every cell is a number; [""] if the cells have neither."""
    cells = _bare(text.dropna().drop_duplicates())
    marks = [mark for mark, pattern in CONVENTIONS.items() if cells.str.fullmatch(pattern).all()]
    numbers = given if marks and given.dtype == object else ()  # among the text, as in a sheet
    if any(isinstance(one, float) and one % 1 > 0 for one in numbers):
        marks = [mark for mark in marks if mark == "."]
    return [""] if marks and not cells.str.contains("[.,]").any() else marks


def _either(column: pd.Series, certain: set[str], separator: str) -> str:
    """The decimal mark of a column whose cells are numbers under both, as other columns tell."""
    cell = column[column.str.contains("[.,]").fillna(False)].iloc[0]
    has_comma = "," in cell
    if len(certain) == 1 and (has_comma or separator != ","):
        return next(iter(certain))
    if separator == ";" or (has_comma and separator not in ("", ",")):
        raise ValueError(
            f"{cell!r} in column {column.name!r} may have a decimal "
            f"{'comma' if has_comma else 'point'} or a thousands separator; save the file "
            "comma-separated, without thousands separators"
        )
    return "."


def _words(cells: pd.Series) -> pd.Series:
    """The cells that are not numbers, under the decimal mark that leaves the fewest."""
    bare = _bare(cells.str.strip())
    return min((cells[~bare.str.fullmatch(one)] for one in CONVENTIONS.values()), key=len)


def _bare(text: pd.Series) -> pd.Series:
    spaced = text.str.replace("[\u00a0\u202f]", " ", regex=True).str.replace("−", "-")
    return spaced.str.replace(r"[$€£] ?| ?[$€£%]$", "", regex=True)


def _as_numbers(text: pd.Series, mark: str) -> pd.Series:
    def parsed(cells: pd.Series) -> pd.Series:
        plain = _bare(cells).str.replace("[. ']" if mark == "," else "[, ']", "", regex=True)
        numbers = plain.str.replace(",", ".").astype("Float64").astype(float)
        return numbers / np.where(cells.str.endswith("%"), 100, 1)

    numbers = _by_value(text, parsed)
    whole = (numbers % 1 == 0).all() and numbers.abs().max() < 2**53
    return numbers.astype(np.int64) if whole else numbers


def as_dates(column: pd.Series, form: str = "", strict: bool = True) -> tuple[pd.Series, str]:
    """The dates and their format, which is `form` if that fits; else the column and ""."""
    filled = column.dropna() if is_text(column) else column[:0]
    sample = filled.iloc[:: max(1, len(filled) // 20)]  # the first cell may be the odd one
    if not (first := next(filter(None, (re.fullmatch(DATE, str(one)) for one in sample)), None)):
        return column, ""
    codes, cells = pd.factorize(column.astype("string"))
    text = pd.Series(cells).str.replace(f"^{DATE}$", r"\1 \3 \5", regex=True)
    found = {}
    for order, month in itertools.product(DATE_ORDERS, ("%m", "%b", "%B")):
        a, b, c = order.format(month).split()
        dates = pd.to_datetime(text, format=f"{a} {b} {c}", errors="coerce")
        found[a + first[2] + b + first[4] + c] = dates
    fitting = [one for one, dates in found.items() if dates.notna().all()]
    if fitting and (
        form in fitting or all(found[one].equals(found[fitting[0]]) for one in fitting)
    ):
        form = form if form in fitting else fitting[0]
        return found[form].reindex(codes).set_axis(column.index).rename(column.name), form
    if strict and fitting:
        raise ValueError(
            f"column {column.name!r} has dates such as {first[0]!r} that can be read day "
            "first or month first; write them as YYYY-MM-DD"
        )
    failed = max(found.values(), key=pd.Series.count).isna().to_numpy()
    if strict and failed[codes[codes >= 0]].mean() < 1 / 2:
        raise ValueError(
            f"column {column.name!r} holds dates, but {cells[failed][0]!r} is not one like the rest"
        )
    return column, ""
