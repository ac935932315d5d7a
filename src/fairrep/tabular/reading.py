"""Tables from files as people save them."""

import csv
import itertools
import re
import zipfile
from collections import Counter, deque
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from fairrep.core.files import PathLike
from fairrep.core.messages import name_key
from fairrep.tabular.cells import MISSING, as_numbers, decimal_marks, is_text, plain_columns, tidy

MAX_BYTES = 8 * 10**9
HEAD_LINES = 60
FRACTION = re.compile(r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?")


def read_table(
    path: PathLike, expected: Collection[str] = (), *, verbatim: bool = False
) -> pd.DataFrame:
    """CSV, TSV, Parquet, xlsx, npz or npy. `expected` column names help to find the header.

    With `verbatim` the same rows come as they are written: no text becomes a number or a gap.
    """
    path = Path(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(
            f"{path} has {size / 1e9:.0f} GB and the limit is {MAX_BYTES / 1e9:.0f} GB"
        )
    try:
        match path.suffix.lower():
            case ".parquet":
                table = pd.read_parquet(path)
                table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
                table = table if verbatim else _interpreted(plain_columns(table), ",")
            case ".npz" | ".npy":
                table = _read_arrays(path)
                table = table if verbatim else _interpreted(table, ",")
            case ".xlsx":
                table = _read_sheet(path, expected)
                table = table if verbatim else _interpreted(table, ",")
            case ".csv" | ".tsv" | ".txt" | ".tab" | ".data" | "":
                table = _read_delimited(path, expected, verbatim)
            case other:
                raise ValueError(f"{other} files are not read; use CSV, TSV, Parquet, xlsx or npz")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (ValueError, csv.Error, zipfile.BadZipFile, EOFError, KeyError) as error:
        raise ValueError(f"{path}: {error}") from None
    if table.empty:
        raise ValueError(f"{path} has no rows")
    return table


def _read_arrays(path: Path) -> pd.DataFrame:
    """A vector is a column, and a matrix `x` gives the columns x0, x1, …"""
    loaded = np.load(path, allow_pickle=False)
    tables: list[pd.DataFrame] = []
    for name, array in ({"x": loaded} if isinstance(loaded, np.ndarray) else loaded).items():
        if array.ndim not in (1, 2) or (tables and len(array) != len(tables[0])):
            raise ValueError(
                f"array {name!r} has shape {array.shape}; each needs a row per example"
            )
        table = pd.DataFrame(array.reshape(len(array), -1), copy=False)
        tables.append(
            table.add_prefix(name) if table.shape[1] > 1 else table.set_axis([name], axis=1)
        )
    return pd.concat(tables, axis=1)


def _read_sheet(path: Path, expected: Collection[str]) -> pd.DataFrame:
    cells = pd.read_excel(path, header=None, dtype=str, keep_default_na=False)
    head = cells[:HEAD_LINES].to_numpy().tolist()
    start = _header_position(head, expected)
    return _named(_filled_rows(cells[start + 1 :]), head[start])


def _read_delimited(path: Path, expected: Collection[str], verbatim: bool) -> pd.DataFrame:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(itertools.islice(file, HEAD_LINES))
    heads = {sep: list(csv.reader(lines, delimiter=sep, skipinitialspace=True)) for sep in "\t;|,"}
    separator = max(heads, key=lambda sep: _evenness(heads[sep]))
    start = _header_position(heads[separator], expected)
    header, *rows = heads[separator][start:]
    read = partial(
        pd.read_csv,
        path,
        sep=separator,
        encoding="utf-8-sig",
        skiprows=start + 1,
        names=range(max(map(len, [header, *rows]))),
        skipinitialspace=True,
        keep_default_na=False,
        low_memory=False,
    )
    if not verbatim:
        cells = read(na_values=MISSING)
        _require_closed_quotes(path, separator, cells)
        if _parsed_well(cells, separator, rows):
            return _interpreted(_named(cells, header), separator)
    table = _named(_filled_rows(read(dtype=str)), header)
    return table if verbatim else _interpreted(table, separator)


def _parsed_well(cells: pd.DataFrame, separator: str, head: Sequence[Sequence[str]]) -> bool:
    """Whether pandas' own numbers can stand. They come many times faster than ours from text."""
    texts = [tidy(column) for _, column in cells.items() if is_text(column)]
    others = cells.select_dtypes(["number", "bool"])
    if pd.concat([others, *texts], axis=1).isna().all(axis=1).any():
        return False  # only the text tells an empty row from a row of missing values
    if any(decimal_marks(column) == [","] for column in texts):
        return False  # among decimal commas, 1.234 is no fraction
    fractions = [cell for row in head for cell in row if FRACTION.fullmatch(cell)]
    return separator != ";" or decimal_marks(pd.Series(fractions, dtype="string")) == ["."]


def _require_closed_quotes(path: Path, separator: str, cells: pd.DataFrame) -> None:
    """pandas lets a stray quotation mark swallow the rows up to the next one."""
    texts = (column.astype("string") for _, column in cells.items() if is_text(column))
    if any(column.str.contains("\n").any() for column in texts):
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                deque(reader, maxlen=0)
            except csv.Error:
                raise ValueError(
                    f"a quotation mark is left open before line {reader.line_num}"
                ) from None


def _filled_rows(text: pd.DataFrame) -> pd.DataFrame:
    text = text.fillna("").apply(lambda column: column.astype("string").str.strip())
    return text[(text != "").any(axis=1)].replace("", None)


def _evenness(rows: Sequence[Sequence[str]]) -> tuple[bool, int]:
    """Under the true separator, most rows split into the same number of cells."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    width, count = (widths.most_common(1) or [(0, 0)])[0]
    return width > 1, count


def _header_position(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The first row that has the expected names or, failing that, is as full as the table."""
    keys = set(map(name_key, expected))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ValueError("the file is empty")
    named = [n for n, row in enumerate(rows) if keys and keys <= set(map(name_key, row))]
    widest = max(filled)
    # One cell may be empty, above an index; a title has one cell, or few.
    full = [n for n, count in enumerate(filled) if count >= max(widest - 1, min(widest, 2))]
    return (named or full)[0]


def _named(cells: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    names = list(tidy(pd.Series(header, dtype="string")).fillna(pd.Series(header).str.strip()))
    if all(map(FRACTION.fullmatch, names)):
        raise ValueError("the first row holds numbers; add a header with the columns' names")
    cells = cells.reset_index(drop=True)
    if cells.iloc[:, len(names) :].notna().any(axis=None):
        raise ValueError(f"the header has {len(names)} cells, but the rows have {cells.shape[1]}")
    # A column without a name is a saved index or an empty margin.
    kept = {position: name for position, name in enumerate(names) if name}
    for position in set(range(1, len(names))) - set(kept):
        if position in cells and cells[position].notna().any():
            raise ValueError(f"column {position + 1} has values but no name in the header")
    if repeated := [name for name, n in Counter(map(name_key, kept.values())).items() if n > 1]:
        raise ValueError(f"the header has the name {repeated[0]!r} twice")
    return cells.reindex(columns=list(kept)).rename(columns=kept)


def _interpreted(table: pd.DataFrame, separator: str) -> pd.DataFrame:
    """Tidy text, as numbers if it all is. Where 1,234 could be either, other columns decide."""
    texts = {name: tidy(column) for name, column in table.items() if is_text(column)}
    marks = {name: decimal_marks(column) for name, column in texts.items()}
    certain = {found[0] for found in marks.values() if len(found) == 1}
    for name, column in texts.items():
        found = marks[name] if len(marks[name]) < 2 else [_either_mark(column, certain, separator)]
        table[name] = as_numbers(column, found[0]) if found else column
    return table


def _either_mark(column: pd.Series, certain: set[str], separator: str) -> str:
    """The decimal mark of a column whose cells are numbers under both."""
    with_comma, with_point = (
        column[column.str.contains(mark, regex=False).fillna(False)] for mark in ",."
    )
    if len(certain) == 1 and (separator != "," or with_point.empty):
        return next(iter(certain))
    for cells, mark, doubtful in [
        (with_comma, "comma", separator != ","),
        (with_point, "point", separator == ";"),
    ]:
        if doubtful and not cells.empty:
            raise ValueError(
                f"{cells.iloc[0]!r} in column {column.name!r} may have a decimal {mark} or a "
                "thousands separator; save the file comma-separated, without thousands separators"
            )
    return "."
