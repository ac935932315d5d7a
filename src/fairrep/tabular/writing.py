"""Tables to files, in which text stays text."""

from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api import types

from fairrep.files import PathLike, atomic
from fairrep.tabular.cells import FORMULA_START

SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".npz")


def require_writable(path: PathLike, force: bool) -> None:
    """Called before the work, so that none is wasted."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path} must end in one of {', '.join(SUFFIXES)}")
    require_absent(path, force)


def require_absent(path: PathLike, force: bool) -> None:
    if Path(path).exists() and not force:
        raise FileExistsError(f"{path} exists; pass --force to replace it")


def write_table(path: PathLike, table: pd.DataFrame) -> None:
    with atomic(path) as scratch:
        match scratch.suffix.lower():
            case ".parquet":
                table.to_parquet(scratch, index=False)
            case ".npz":
                with scratch.open("wb") as file:
                    arrays = {name: _array(column) for name, column in table.items()}
                    np.savez(file, allow_pickle=False, **arrays)
            case ".xlsx":
                with scratch.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
                    table.to_excel(book, index=False)
                    for row in book.book.active.iter_rows():
                        for cell in row:
                            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
            case suffix:
                guarded(table).to_csv(scratch, index=False, sep="\t" if suffix == ".tsv" else ",")


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before text that a spreadsheet would run. `read_table` removes it."""

    def guard(column: pd.Series) -> pd.Series:
        if types.is_numeric_dtype(column):
            return column
        return column.astype("string").str.replace(f"^({FORMULA_START})", r"'\1", regex=True)

    return table.apply(guard).set_axis(guard(table.columns.to_series()), axis=1)


def _array(column: pd.Series) -> np.ndarray:
    if types.is_numeric_dtype(column):
        return column.to_numpy()
    return column.astype("string").fillna("").to_numpy(dtype=str)
