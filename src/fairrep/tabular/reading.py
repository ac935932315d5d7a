"""Tables from files as people save them."""

import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.containers import native
from fairrep.core.files import PathLike
from fairrep.core.messages import find_columns, name_key
from fairrep.tabular.cells import Reading, interpret, is_text, plain_columns
from fairrep.tabular.grids import named, read_delimited, read_sheet

MAX_BYTES = 8 * 10**9
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".data", ".test", "", ".gz", ".zip")
DAMAGE = (
    csv.Error,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    KeyError,
    SyntaxError,
)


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
    separator: str = ""  # of a text file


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
    given = {**dict.fromkeys(options.categorical or (), Reading("category")), **(readings or {})}
    as_text = {name_key(name) for name, one in given.items() if one.kind in ("text", "category")}
    suffix, separator = path.suffix.lower(), ""
    try:
        if suffix == ".parquet":
            table = _exact_parquet(path) if verbatim else _read_parquet(path)
            table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
            table = native(table) if verbatim else plain_columns(table).apply(_without_dictionary)
        elif suffix in (".npz", ".npy"):
            table = _read_arrays(path)
        elif suffix == ".xlsx":
            table = named(*read_sheet(path, options.sheet, expected, names, notes), notes)
            find_columns(table, expected)  # here, where the error can tell of the other sheets
        elif suffix in TEXT_SUFFIXES:
            cells, header, separator = read_delimited(
                path, expected, names, None if verbatim else as_text
            )
            table = named(cells, header, notes)
        else:
            raise ValueError(f"{suffix} files are not read; use CSV, TSV, Parquet, xlsx or npz")
        if table.empty:
            raise ValueError("the file has no rows")
        if verbatim:
            return TableFile(table, {}, notes)
        wanted = set(map(name_key, expected))
        earlier = {n: Reading("text") for n in table if readings and name_key(n) not in wanted}
        earlier |= zip(find_columns(table, given), given.values(), strict=True)
        table, found = interpret(table, earlier, options.missing or (), separator)
        if separator or suffix == ".xlsx":
            _require_no_total(table.select_dtypes("number"))
        return TableFile(table, found, notes, separator)
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (ValueError, *DAMAGE) as error:
        raise ValueError(". Note: ".join([f"{path}: {error}", *notes])) from None


def name_keys(name: str) -> set[str]:
    """What a column goes by: its name and, if it was numbered for repeating one, that too."""
    return {name_key(name), name_key(re.sub(r"#\d+$", "", str(name)))}


def _require_no_total(numbers: pd.DataFrame) -> None:
    last, rest = numbers.iloc[-1], numbers.iloc[:-1]
    for name in numbers.columns[last > 5 * rest.max().clip(lower=0)]:  # so not by chance
        if np.isclose(last[name], rest[name].sum()):
            raise ValueError(f"the last row holds the total of column {name!r}; remove that row")


def _read_parquet(path: Path, **options: str) -> pd.DataFrame:
    """Arrow opens the file: its threads, left holding one of Python's, can abort the exit."""
    from pyarrow import OSFile

    return pd.read_parquet(path if path.is_dir() else OSFile(str(path)), **options)


def _exact_parquet(path: Path) -> pd.DataFrame:
    """Beside a gap, NumPy's types would make integers floats, and round a long ID."""
    table, nullable = _read_parquet(path), _read_parquet(path, dtype_backend="numpy_nullable")
    for name in table.select_dtypes("float").columns.intersection(
        nullable.select_dtypes("integer").columns
    ):
        table[name] = nullable[name].array
    return table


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
