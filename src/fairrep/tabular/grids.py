"""Text files and sheets: where the header is, and which cells belong to the table."""

import csv
import gzip
import io
import itertools
import re
import zipfile
from collections import Counter, deque
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from fairrep.core.messages import name_key, unknown
from fairrep.tabular.cells import CONVENTIONS, MISSING, is_text, tidy

HEAD_LINES = 60
FRACTION = re.compile(r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?")


def read_sheet(
    path: Path, name: str | None, expected: Collection[str], names: list[str], notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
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
    merged = sheet.merged_cells.ranges
    for left, top, _, bottom in (one.bounds for one in merged):  # one value for several rows
        cells.iloc[top:bottom, left - 1] = cells.iloc[top - 1, left - 1]
    head = cells[:HEAD_LINES].astype("string").fillna("").to_numpy().tolist()
    header, start = _header(head, expected, names)
    if wide := [one for one in merged if one.min_col < one.max_col and one.max_row >= start]:
        raise ValueError(f"the cells {wide[0]} are merged across columns; unmerge them")
    return _filled_rows(cells[start:]), header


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


def read_delimited(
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
    spans = any(cells[n].astype("string").str.contains("\n", regex=False).any() for n in texts)
    if spans or (width > 1 and cells.iloc[-1:, 1:].replace("", None).isna().all(axis=None)):
        _require_whole_rows(path, separator, width)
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


def _require_whole_rows(path: Path, separator: str, width: int) -> None:
    """pandas lets a stray quotation mark swallow rows, and pads a footnote to a row."""
    with _open_text(path) as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            (last,) = deque((row for row in reader if "".join(row).strip()), maxlen=1)
        except csv.Error:
            line = reader.line_num
            raise ValueError(f"a quotation mark is left open before line {line}") from None
    if len(last) == 1 < width:
        raise ValueError(f"the last line, {last[0]!r}, is not a row of {width} cells; remove it")


def _filled_rows(cells: pd.DataFrame) -> pd.DataFrame:
    written = cells.astype("string").fillna("")
    text = written.apply(lambda column: column.str.strip())
    return cells.mask(written != text, text).mask(text == "")[(text != "").any(axis=1)]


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
    has_number = any(re.fullmatch(CONVENTIONS["."], cell) for cell in first)
    if all(map(FRACTION.fullmatch, first)) or (nameless and has_number):
        raise ValueError("the first row looks like data; add a header, or pass --names A,B,…")
    return first, start + 1


def named(cells: pd.DataFrame, header: Sequence[str], notes: list[str]) -> pd.DataFrame:
    names = list(tidy(pd.Series(header)).fillna(pd.Series(header).str.strip()))
    if cells.iloc[:, len(names) :].notna().any(axis=None):
        raise ValueError(f"the header has {len(names)} cells, but the rows have {cells.shape[1]}")
    kept, seen = {}, Counter[str]()
    for position, name in enumerate(names):
        if name:
            count = seen[name_key(name)] = seen[name_key(name)] + 1
            kept[position] = name if count == 1 else f"{name}#{count}"
            if count > 1:
                notes.append(f"the name {name!r} comes again, and is read as {kept[position]!r}")
        elif position and cells[position].notna().any():  # else a saved index or an empty margin
            raise ValueError(f"column {position + 1} has values but no name in the header")
    return cells[list(kept)].rename(columns=kept).reset_index(drop=True)
