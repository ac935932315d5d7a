"""Rows in whatever users keep them in, as NumPy's or pandas' own."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd


def native(given: Any) -> Any:
    """A tensor as an array, and polars' or Arrow's data in pandas' types; all else as it is."""
    if isinstance(given, pd.DataFrame):
        if not any(isinstance(dtype, pd.ArrowDtype) for dtype in given.dtypes):
            return given
        return pd.concat([native(column) for _, column in given.items()], axis=1)
    if isinstance(given, pd.Series):
        if not isinstance(given.dtype, pd.ArrowDtype):
            return given
        import pyarrow

        return pyarrow.array(given).to_pandas().set_axis(given.index).rename(given.name)
    if hasattr(given, "to_pandas"):
        return given.to_pandas()
    if not hasattr(given, "detach"):
        return given
    tensor = given.detach().cpu()  # whatever its device, precision or gradient
    return (
        tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    ).numpy()


def as_frame(labels: Any) -> pd.DataFrame:
    """Labels with a column each, and equal wherever their values are."""
    labels = native(labels)
    if isinstance(labels, Mapping):
        return pd.DataFrame({name: as_frame(one).iloc[:, 0].array for name, one in labels.items()})
    if isinstance(labels, list | tuple | range | Iterator):
        # Through objects, so that a list of labels and None, or of mixed columns, is not made text.
        labels = np.array(list(map(_plain, labels)), dtype=object)
    elif not isinstance(labels, pd.DataFrame | np.ma.MaskedArray) and not hasattr(labels, "isna"):
        labels = np.asarray(labels)
    table = pd.DataFrame(labels)
    return table.apply(
        lambda one: (one.map(_plain) if one.dtype == object else one).infer_objects()
    )


def require_same_order(**parts: Any) -> None:
    """Rows are paired by position. Aligning would be a guess: one index may be a fresh one."""
    indexed = {
        n: one.index for n, one in parts.items() if isinstance(one, pd.Series | pd.DataFrame)
    }
    for (name, first), (other, second) in itertools.combinations(indexed.items(), 2):
        differs = len(first) == len(second) and not first.equals(second)
        if differs and first.isin(second).all() and second.isin(first).all():
            raise ValueError(
                f"{name} and {other} have the same index in another order. To pair rows by "
                f"index, pass {other}.loc[{name}.index]; by position, reset both indexes"
            )


def _plain(label: Any) -> Any:
    """A loop over batches gathers tensors of one number, which are equal only to themselves."""
    if isinstance(label, str | int | float):
        return label
    if isinstance(label, list | tuple):
        return tuple(map(_plain, label))
    label = native(label)
    if isinstance(label, np.ndarray):
        return label.item() if label.size == 1 else tuple(label.tolist())
    return label
