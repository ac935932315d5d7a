"""Tables to files, in which text stays text."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.core.files import PathLike, atomic, require_absent
from fairrep.tabular.cells import FORMULA_START

SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".npz", ".npy")
SHEET_ROWS, SHEET_COLUMNS = 2**20 - 1, 2**14


def require_writable(out: PathLike, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """Called before the work, so that none is wasted."""
    if Path(out).suffix.lower() not in SUFFIXES:
        raise ValueError(f"{out} must end in one of {', '.join(SUFFIXES)}")
    if Path(out).suffix.lower() == ".parquet":
        import pyarrow  # noqa: F401  (an extra, which may be absent)
    require_absent(out, force, inputs)


def write_table(
    path: PathLike, table: pd.DataFrame, force: bool = False, separator: str = ""
) -> None:
    """`separator` is that of the file that the cells were spelt for: 1,234 depends on it."""
    with atomic(path, force=force) as scratch:
        match scratch.suffix.lower():
            case ".parquet":
                table.to_parquet(scratch, index=False)
            case ".npz":
                _write_arrays(scratch, table)
            case ".npy":
                if table.dtypes.nunique() > 1 or table.to_numpy().dtype.kind not in "biuf":
                    raise ValueError("npy holds numbers of one type; write these columns as npz")
                with scratch.open("wb") as file:
                    np.save(file, table.to_numpy())
            case ".xlsx":
                _write_sheet(scratch, table)
            case suffix:
                between = (
                    "\t" if suffix == ".tsv" else separator if separator in (";", "|") else ","
                )
                guarded(table).to_csv(scratch, index=False, sep=between)


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before text that a spreadsheet would run. `read_table` removes it."""

    def guard(column: pd.Series) -> pd.Series:
        if types.is_numeric_dtype(column):
            return column
        text = column.astype("string")
        runs = text.str.match(FORMULA_START) & ~text.str.fullmatch(
            r"[-+][$€£]?[\d.,]+(?:[eE][-+]?\d+|%)?"
        )
        return text.mask(runs.fillna(False), "'" + text)

    return table.apply(guard).set_axis(guard(table.columns.to_series()), axis=1)


def _write_arrays(path: Path, table: pd.DataFrame) -> None:
    # np.savez takes the names as keywords, so it could not write a column called `file`.
    with zipfile.ZipFile(path, "w") as archive:
        for name, column in table.items():
            numeric = types.is_numeric_dtype(column)
            array = (
                column.to_numpy() if numeric else column.astype("string").fillna("").to_numpy(str)
            )
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def _write_sheet(path: Path, table: pd.DataFrame) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    if len(table) > SHEET_ROWS or table.shape[1] > SHEET_COLUMNS:
        raise ValueError(
            f"xlsx holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns; write CSV or Parquet"
        )
    # A sheet has no time zones, and keeps 15 digits of a number.
    as_text = [*table.select_dtypes("datetimetz")]
    as_text += [
        name for name, one in table.select_dtypes("integer").items() if one.abs().max() > 1e15
    ]
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        try:
            table.astype(dict.fromkeys(as_text, "string")).to_excel(book, index=False)
        except IllegalCharacterError:
            raise ValueError("xlsx cannot hold the control characters in this table") from None
        for row in book.book.active.iter_rows():
            for cell in row:
                cell.data_type = "s" if cell.data_type in ("f", "e") else cell.data_type
