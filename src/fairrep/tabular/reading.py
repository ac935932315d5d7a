"""Tables from files as people save them."""

import csv
import itertools
import zipfile
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from fairrep.files import PathLike
from fairrep.messages import name_key
from fairrep.tabular.cells import MISSING, as_numbers, decimal_marks, is_text, tidy

MAX_BYTES = 8 * 10**9
HEAD_LINES = 60


def read_table(path: PathLike, expected: Collection[str] = ()) -> pd.DataFrame:
    """CSV, TSV, Parquet, xlsx, npz or npy. `expected` column names help to find the header."""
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
            case ".npz" | ".npy":
                table = _read_arrays(path)
            case ".xlsx":
                table = _read_sheet(path, expected)
            case ".csv" | ".tsv" | ".txt" | ".tab" | ".data" | "":
                table = _read_delimited(path, expected)
            case other:
                raise ValueError(f"{other} files are not read; use CSV, TSV, Parquet, xlsx or npz")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (ValueError, csv.Error, zipfile.BadZipFile, EOFError) as error:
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
    return _typed(_named(cells[start + 1 :].apply(tidy), head[start]), ",")


def _read_delimited(path: Path, expected: Collection[str]) -> pd.DataFrame:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(itertools.islice(file, HEAD_LINES))
    heads = {sep: list(csv.reader(lines, delimiter=sep, skipinitialspace=True)) for sep in "\t;|,"}
    separator = max(heads, key=lambda sep: _evenness(heads[sep]))
    start = _header_position(heads[separator], expected)
    header = heads[separator][start]

    def read(dtype: type | None) -> pd.DataFrame:
        table = pd.read_csv(
            path,
            sep=separator,
            encoding="utf-8-sig",
            skiprows=start + 1,
            header=None,
            dtype=dtype,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=MISSING,
            low_memory=False,
        )
        return _named(
            table.apply(lambda column: tidy(column) if is_text(column) else column), header
        )

    table = read(None)
    # Among decimal commas, pandas would take 1.234 for a fraction.
    commas = any(decimal_marks(column) == [","] for _, column in table.items() if is_text(column))
    return _typed(read(str) if commas else table, separator)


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
    cells = cells.dropna(how="all").reset_index(drop=True)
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


def _typed(table: pd.DataFrame, separator: str) -> pd.DataFrame:
    """Text that is all numbers as numbers. Where 1,234 could be either, other columns decide."""
    marks = {name: decimal_marks(column) for name, column in table.items() if is_text(column)}
    certain = {found[0] for found in marks.values() if len(found) == 1}
    for name, found in marks.items():
        if not found:
            continue
        column = table[name]
        with_comma = column[column.str.contains(",").fillna(False)]
        if len(found) == 2 and len(certain) == 1:
            found = list(certain)
        elif len(found) == 2 and separator != "," and not with_comma.empty:
            raise ValueError(
                f"{with_comma.iloc[0]!r} in column {name!r} may have a decimal comma or a "
                "thousands separator; save the numbers without thousands separators"
            )
        table[name] = as_numbers(column, found[0])
    return table
