"""Targets and sensitive attributes as users give them: labels, numbers, or several columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

MAX_CLASSES = 1000
MAX_FLOAT_CLASSES = 20
MAX_LABEL_VALUES = 500_000_000


@dataclass(frozen=True)
class Attribute:
    """One column: class codes from 0 or, where `classes` is 0, standardised numbers."""

    name: str
    values: np.ndarray
    classes: int

    def take(self, rows: np.ndarray) -> "Attribute":
        return Attribute(self.name, self.values[rows], self.classes)


def read_attributes(given: Any, role: str, rows: int) -> list[Attribute]:
    """Floats are quantities, unless they are a few whole numbers; all else is a class label."""
    if given is None:
        raise ValueError(f"{role} is required")
    table = pd.DataFrame(given if isinstance(given, pd.Series | pd.DataFrame) else _array(given))
    if len(table) != rows or not table.shape[1]:
        raise ValueError(f"{role} has shape {table.shape}, but there are {rows} rows of features")
    numbered = "{role}" if table.shape[1] == 1 else "{role} {name}"
    return [
        _attribute(column, name if isinstance(name, str) else numbered.format(role=role, name=name))
        for name, column in table.items()
    ]


def _array(given: Any) -> np.ndarray:
    # Through objects, so that a list of labels and None, or of mixed columns, is not made text.
    if isinstance(given, list | tuple):
        return np.array(given, dtype=object)
    return np.asarray(from_torch(given))


def from_torch(given: Any) -> Any:
    """A tensor as an array, whatever its device, precision or gradient; all else as it is."""
    if not hasattr(given, "detach"):
        return given
    tensor = given.detach().cpu()
    return (
        tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor
    ).numpy()


def _attribute(column: pd.Series, name: str) -> Attribute:
    column = column.infer_objects()
    codes, labels = pd.factorize(column, sort=True)
    if missing := int(np.sum(codes < 0)):
        raise ValueError(f"{name} is missing in {missing} rows; drop or fill them")
    if len(labels) < 2:
        raise ValueError(f"{name} has one class only, the same value in every row")
    if pd.api.types.is_float_dtype(column):
        distinct = np.asarray(labels, dtype=np.float64)
        if not np.isfinite(distinct).all():
            raise ValueError(f"{name} has infinite values")
        if len(labels) > MAX_FLOAT_CLASSES or (len(labels) > 2 and np.any(distinct % 1)):
            numbers = distinct[codes]
            return Attribute(name, (numbers - numbers.mean()) / numbers.std(), 0)
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"{name} has {len(labels):,} classes and the limit is {MAX_CLASSES:,}: "
            "merge rare classes or, if it is a quantity, pass it as floats"
        )
    return Attribute(name, codes.astype(np.int64), len(labels))


def centred_matrix(attributes: Sequence[Attribute]) -> np.ndarray:
    """The attributes side by side, classes as one-hot columns, each column of mean zero."""
    rows, width = len(attributes[0].values), matrix_width(attributes)
    if rows * width > MAX_LABEL_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} classes are beyond the limit of {MAX_LABEL_VALUES:,} "
            "rows × classes; fit on a sample, or merge rare classes"
        )
    matrix = np.zeros((rows, width))
    start = 0
    for attribute in attributes:
        if attribute.classes:
            counts = np.bincount(attribute.values, minlength=attribute.classes)
            matrix[:, start : start + attribute.classes] = -counts / len(matrix)
            matrix[np.arange(len(matrix)), start + attribute.values] += 1
        else:
            matrix[:, start] = attribute.values - attribute.values.mean()
        start += attribute.classes or 1
    return matrix


def matrix_width(attributes: Sequence[Attribute]) -> int:
    return sum(attribute.classes or 1 for attribute in attributes)
