"""Small data frames as bytes, with their types. Parquet would need pyarrow, which is optional."""

import datetime
import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

# For the cells that JSON has no type for, by pandas' name for them. Any others come back as text.
PARSERS: dict[str, Callable[[str], Any]] = {
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": pd.Timestamp,
    "datetime64": pd.Timestamp,
    "timedelta": pd.Timedelta,
    "timedelta64": pd.Timedelta,
    "decimal": Decimal,
}


def pack(frame: pd.DataFrame) -> np.ndarray:
    columns = {name: _described(column) for name, column in frame.items()}
    return np.frombuffer(json.dumps(columns, default=str).encode(), np.uint8)


def unpack(packed: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({name: _column(one) for name, one in json.loads(packed.tobytes()).items()})


def _described(column: pd.Series) -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = _described(pd.Series(column.cat.categories))
        return {"codes": column.cat.codes.tolist(), "of": categories, "ordered": column.cat.ordered}
    if isinstance(column.dtype, pd.IntervalDtype):  # as `pd.cut` makes
        ends = [_described(pd.Series(one)) for one in (column.array.left, column.array.right)]
        return {"ends": ends, "closed": column.dtype.closed}
    cells = [None if pd.isna(cell) else cell for cell in column.tolist()]
    return {"cells": cells, "kind": infer_dtype(column), "dtype": str(column.dtype)}


def _column(described: dict[str, Any]) -> pd.Series:
    if "codes" in described:
        dtype = pd.CategoricalDtype(_column(described["of"]), described["ordered"])
        return pd.Series(pd.Categorical.from_codes(described["codes"], dtype=dtype))
    if "ends" in described:
        left, right = map(_column, described["ends"])
        return pd.Series(pd.arrays.IntervalArray.from_arrays(left, right, described["closed"]))
    parse = PARSERS.get(described["kind"], lambda cell: cell)
    cells = [None if cell is None else parse(cell) for cell in described["cells"]]
    return pd.Series(cells, dtype=described["dtype"])
