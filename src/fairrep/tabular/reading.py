"""Tables from files as people save them."""

import csv
import gzip
import io
import itertools
import re
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from fairrep.core.containers import native
from fairrep.core.files import PathLike
from fairrep.core.messages import find_columns, name_key, unknown
from fairrep.tabular.cells import (
    CONVENTIONS,
    MISSING,
    Reading,
    interpret,
    is_text,
    plain_columns,
    tidy,
)

MAX_BYTES = 8 * 10**9
HEAD_LINES = 60
FRACTION = re.compile(r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".data", ".test", "", ".gz", ".zip")
DAMAGE = (csv.Error, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, KeyError)


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot say of itself, under the names of the options."""

    names: str | None = None  # of the columns of a file without a header, between commas
    missing: Sequence[str] | None = None  # words that mean missing
    sheet: str | None = None
    categorical: Sequence[str] | None = None  # columns whose numbers are codes


@dataclass(frozen=True)
class TableFile:
    table: pd.DataFrame
    readings: dict[str, Reading]
    notes: list[str]


def read_table(*arguments: Any, **options: Any) -> pd.DataFrame:
    """`read_file`, for the table alone."""
    return read_file(*arguments, **options).table


def read_file(
    path: PathLike,
    expected: Collection[str] = (),
    options: ReadOptions | None = None,
    readings: Mapping[str, Reading] | None = None,
    *,
    verbatim: bool = False,
) -> TableFile:
    """CSV, TSV, Parquet, xlsx, npz or npy. `expected` column names help to find the header.

    With the `readings` of an earlier file, those columns are read the same way, and other text
    only if it is expected. With `verbatim` the same rows come as they are written.
    """
    path, options, notes = Path(path), options or ReadOptions(), list[str]()
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path} has {size / 1e9:.0f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB")
    names = next(csv.reader([options.names])) if options.names else []
    codes = [name for name, one in (readings or {}).items() if one.kind in ("text", "category")]
    as_text = None if verbatim else {*map(name_key, [*codes, *(options.categorical or ())])}
    suffix, separator = path.suffix.lower(), ""
    try:
        if suffix == ".parquet":
            # Beside a gap, NumPy's types would round a long ID.
            table = pd.read_parquet(path, **{"dtype_backend": "numpy_nullable"} if verbatim else {})
            table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
            table = native(table) if verbatim else plain_columns(table).apply(_without_dictionary)
        elif suffix in (".npz", ".npy"):
            table = _read_arrays(path)
        elif suffix == ".xlsx":
            cells = _read_sheet(path, options.sheet, notes)
            head = cells[:HEAD_LINES].astype("string").fillna("").to_numpy().tolist()
            header, start = _header(head, expected, names)
            table = _named(_filled_rows(cells[start:]), header, notes)
            find_columns(table, expected)  # here, where the error can tell of the other sheets
        elif suffix in TEXT_SUFFIXES:
            cells, header, separator = _read_delimited(path, expected, names, as_text)
            table = _named(cells, header, notes)
        else:
            raise ValueError(f"{suffix} files are not read; use CSV, TSV, Parquet, xlsx or npz")
        if table.empty:
            raise ValueError("the file has no rows")
        if verbatim:
            return TableFile(table, {}, notes)
        wanted = set(map(name_key, expected))
        earlier = {n: Reading("text") for n in table if readings and name_key(n) not in wanted}
        earlier |= dict.fromkeys(
            find_columns(table, options.categorical or ()), Reading("category")
        )
        earlier |= zip(find_columns(table, readings or ()), (readings or {}).values(), strict=True)
        return TableFile(*interpret(table, earlier, options.missing or (), separator), notes)
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (ValueError, *DAMAGE) as error:
        raise ValueError(". Note: ".join([f"{path}: {error}", *notes])) from None


def name_keys(name: str) -> set[str]:
    """What a column goes by: its name and, if it was numbered for repeating one, that too."""
    return {name_key(name), name_key(re.sub(r"#\d+$", "", str(name)))}


def _without_dictionary(column: pd.Series) -> pd.Series:
    """Text that is stored as categories is text as any other, and may be an identifier."""
    stored_so = isinstance(column.dtype, pd.CategoricalDtype) and is_text(column.cat.categories)
    return column.astype("string") if stored_so else column


def _read_arrays(path: Path) -> pd.DataFrame:
    """A vector is a column, and a matrix `x` gives the columns x0, x1, …"""
    loaded = np.load(path, allow_pickle=False)
    tables: list[pd.DataFrame] = []
    for name, array in ({"x": loaded} if isinstance(loaded, np.ndarray) else loaded).items():
        if array.ndim not in (1, 2) or (tables and len(array) != len(tables[0])):
            raise ValueError(f"array {name!r} has shape {array.shape}, and not a row per example")
        table = pd.DataFrame(array.reshape(len(array), -1), copy=False)
        tables.append(
            table.add_prefix(name) if table.shape[1] > 1 else table.set_axis([name], axis=1)
        )
    return pd.concat(tables, axis=1)


def _read_sheet(path: Path, name: str | None, notes: list[str]) -> pd.DataFrame:
    from openpyxl import load_workbook

    book = load_workbook(path)
    shown = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if name is None and len(shown) > 1:
        notes.append(f"the sheet {shown[0]!r} is read; --sheet names another")
    if (name := name or next(iter(shown), "")) not in book:
        raise ValueError(unknown("sheet", name, book.sheetnames))
    formulas = [cell.coordinate for row in book[name] for cell in row if cell.data_type == "f"]
    sheet = (load_workbook(path, data_only=True) if formulas else book)[name]
    for place in formulas:
        if sheet[place].value is None and sheet[place].data_type == "n":
            raise ValueError(
                f"the formula in {place} has no saved value; open and save the file in a "
                "spreadsheet program"
            )
    cells = pd.DataFrame(list(sheet.values), dtype=object)
    for merged in sheet.merged_cells.ranges:
        left, top, right, bottom = merged.bounds
        if left == right:  # one value for several rows
            cells.iloc[top:bottom, left - 1] = cells.iloc[top - 1, left - 1]
        elif cells[:top].count(axis=1).max() > 1:  # and so not a title
            raise ValueError(f"the cells {merged} are merged across columns; unmerge them")
    return cells


def _open_text(path: Path) -> IO[str]:
    file: Any
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            inside = [name for name in archive.namelist() if not re.search("^__MACOSX|/$", name)]
            if len(inside) != 1:
                raise ValueError(f"the archive has {len(inside)} files; unpack the one to read")
            file = archive.open(inside[0])
    else:
        file = gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # noqa: SIM115
    return io.TextIOWrapper(file, encoding="utf-8-sig", newline="")


def _read_delimited(
    path: Path, expected: Collection[str], names: list[str], as_text: set[str] | None
) -> tuple[pd.DataFrame, list[str], str]:
    """The cells, header and separator. `as_text` has the columns to leave as text; None is all."""
    with _open_text(path) as file:
        lines = list(itertools.islice(file, HEAD_LINES))
    separators = "\t;|, " if names else "\t;|,"
    heads = {
        sep: list(csv.reader(lines, delimiter=sep, skipinitialspace=True)) for sep in separators
    }
    separator = max(heads, key=lambda sep: _evenness(heads[sep]))
    header, start = _header(heads[separator], expected, names)
    rows = heads[separator][start:]
    width = max(map(len, [header, *rows]))

    def read(**options: Any) -> pd.DataFrame:
        options |= {"skipinitialspace": True, "keep_default_na": False, "low_memory": False}
        with _open_text(path) as file:
            return pd.read_csv(file, sep=separator, skiprows=start, names=range(width), **options)

    cells = read(dtype=str) if as_text is None else read(na_values=MISSING)
    texts = [n for n, column in cells.items() if is_text(column)]
    if any(cells[n].astype("string").str.contains("\n", regex=False).any() for n in texts):
        _require_closed_quotes(path, separator)
    if as_text is None:
        return _filled_rows(cells), header, separator
    bare = cells.loc[cells.drop(columns=texts).isna().all(axis=1), texts]
    if bare.apply(tidy).isna().all(axis=1).any():  # an empty row, or one of missing values?
        return _filled_rows(read(dtype=str)), header, separator
    # pandas' numbers come many times faster than ours, but to it 1.234 is always a fraction.
    pointed = {n for row in rows for n, cell in enumerate(row) if _has_decimal_point(cell)}
    doubtful = {*cells.select_dtypes(float)} - pointed
    doubtful |= {n for n, name in enumerate(header) if name_key(name) in as_text}
    if again := [n for n in doubtful if not is_text(cells[n])]:
        cells = read(na_values=MISSING, dtype=dict.fromkeys(again, str))
    return cells, header, separator


def _has_decimal_point(cell: str) -> bool:
    return bool(FRACTION.fullmatch(cell) and not re.fullmatch(CONVENTIONS[","], cell))


def _require_closed_quotes(path: Path, separator: str) -> None:
    """pandas lets a stray quotation mark swallow the rows up to the next one."""
    with _open_text(path) as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            deque(reader, maxlen=0)
        except csv.Error:
            line = reader.line_num
            raise ValueError(f"a quotation mark is left open before line {line}") from None


def _filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    text = cells.astype("string").fillna("").apply(lambda column: column.str.strip())
    cells = cells.mask(cells.astype("string") != text, text).mask(text == "")
    return cells[(text != "").any(axis=1)]


def _evenness(rows: Sequence[Sequence[str]]) -> tuple[bool, int]:
    """Under the true separator, most rows split into the same number of cells."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    width, count = (widths.most_common(1) or [(0, 0)])[0]
    return width > 1, count


def _header(
    rows: Sequence[list[str]], expected: Collection[str], names: list[str]
) -> tuple[list[str], int]:
    """The columns' names, and the row at which the data start."""
    keys = set(map(name_key, names or expected))
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not (widest := max(filled, default=0)):
        raise ValueError("the file is empty")
    for number, row in enumerate(rows):
        if keys and keys <= set(map(name_key, row)):
            return row, number + 1
    if names:
        width = Counter(map(len, filter(None, rows))).most_common(1)[0][0]
        if len(names) != width:
            raise ValueError(f"--names has {len(names)} names, but the rows have {width} cells")
        return names, next(n for n, row in enumerate(rows) if len(row) >= min(width, 2))
    # One cell may be empty, above an index; a title has one cell, or few.
    start = next(n for n, count in enumerate(filled) if count >= max(widest - 1, min(widest, 2)))
    first = [cell.strip() for cell in rows[start]]
    nameless = keys and not keys & set(map(name_key, first))
    if all(map(FRACTION.fullmatch, first)) or (nameless and any(map(_is_number, first))):
        raise ValueError("the first row looks like data; add a header, or pass --names A,B,…")
    return first, start + 1


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(CONVENTIONS["."], cell))


def _named(cells: pd.DataFrame, header: Sequence[str], notes: list[str]) -> pd.DataFrame:
    names = list(tidy(pd.Series(header)).fillna(pd.Series(header).str.strip()))
    if cells.iloc[:, len(names) :].notna().any(axis=None):
        raise ValueError(f"the header has {len(names)} cells, but the rows have {cells.shape[1]}")
    kept, seen = {}, Counter[str]()
    for position, name in enumerate(names):
        if name:
            seen[name_key(name)] += 1
            kept[position] = name if (count := seen[name_key(name)]) == 1 else f"{name}#{count}"
            notes += [f"the name {name!r} comes again, and is read as {kept[position]!r}"] * (
                count > 1
            )
        elif position and cells[position].notna().any():  # else a saved index or an empty margin
            raise ValueError(f"column {position + 1} has values but no name in the header")
    return cells[list(kept)].rename(columns=kept).reset_index(drop=True)
