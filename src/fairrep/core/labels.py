"""Targets and sensitive attributes as users give them: labels, numbers, or several columns."""

import itertools
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.containers import as_frame
from fairrep.core.messages import plain_spelling

MAX_CLASSES = 1000
MAX_FLOAT_CLASSES = 20
MAX_LABEL_VALUES = 500_000_000
BAND_QUANTILES = (0.1, 0.35, 0.65, 0.9)  # each tail is a band of its own
SPIKE = 0.3


@dataclass(frozen=True)
class Attribute:
    """One column: class codes from 0 or, where `classes` is 0, standardised numbers."""

    name: str
    values: np.ndarray
    classes: int
    class_names: Sequence[str] = ()
    mean: float = 0.0  # of a quantity in its own units
    spread: float = 1.0

    def take(self, rows: np.ndarray | slice) -> Attribute:
        return replace(self, values=self.values[rows])

    def class_name(self, code: int) -> str:
        return self.class_names[code] if self.class_names else str(code)

    def as_columns(self) -> np.ndarray:
        """Classes one-hot, and a quantity as it is."""
        if self.classes:
            return (self.values[:, None] == np.arange(self.classes)).astype(np.float64)
        return self.values[:, None]

    def in_units(self, values: np.ndarray) -> np.ndarray:
        return self.mean + self.spread * values

    def banded(
        self, rows: np.ndarray | slice = slice(None), quantiles: Sequence[float] = BAND_QUANTILES
    ) -> Attribute:
        """Classes as they are, and a quantity in bands at the quantiles of `rows`."""
        if self.classes:
            return self
        known = self.values[rows]
        distinct, counts = np.unique(known, return_counts=True)
        spike, edges = counts.argmax(), distinct[:0]
        if counts[spike] > SPIKE * len(known) and len(distinct) > 1:
            # A value that many rows share, such as zero, would swallow the other bands.
            edges, known = distinct[max(spike - 1, 0) : spike + 1], known[known != distinct[spike]]
        edges = np.union1d(edges, np.quantile(known, quantiles, method="lower"))
        edges = edges[edges < distinct[-1]] if len(distinct) > 1 else edges
        shown = [f"{edge:z.6g}" for edge in self.in_units(edges).round(9)]
        between = [f"over {low} up to {high}" for low, high in itertools.pairwise(shown)]
        names = [f"up to {shown[0]}", *between, f"over {shown[-1]}"]
        return Attribute(self.name, np.searchsorted(edges, self.values), len(names), names)


class Labels(tuple[Attribute, ...]):
    """The target's columns, or the sensitive ones, of the same rows."""

    @classmethod
    def joined(cls, parts: Iterable[Labels]) -> Labels:
        """The same columns of several sets of rows, one below the other."""
        return cls(
            replace(
                pieces[0],
                values=np.concatenate([piece.values for piece in pieces]),
                classes=max(piece.classes for piece in pieces),
            )
            for pieces in zip(*parts, strict=True)
        )

    def take(self, rows: np.ndarray) -> Labels:
        return Labels(attribute.take(rows) for attribute in self)

    def banded(self, rows: np.ndarray | slice = slice(None)) -> Labels:
        return Labels(attribute.banded(rows) for attribute in self)

    def divide(self, predictions: np.ndarray) -> list[tuple[Attribute, np.ndarray]]:
        """Each column with its part of the predictions: a probability per class, or one value."""
        ends = np.cumsum([attribute.classes or 1 for attribute in self])
        return list(zip(self, np.hsplit(predictions, ends[:-1]), strict=True))

    def crossed(self) -> Attribute:
        """One class for each combination of the columns' classes or bands that occurs."""
        columns = self.banded()
        if len(columns) == 1:
            return columns[0]
        codes = np.zeros(len(columns[0].values), dtype=np.int64)
        for column in columns:
            _, first, codes = np.unique(codes * column.classes + column.values, True, True)
        names = [" & ".join(one.class_name(one.values[row]) for one in columns) for row in first]
        return Attribute(" & ".join(one.name for one in columns), codes, len(names), names)

    def for_fit(self) -> np.ndarray | pd.Categorical | pd.DataFrame:
        """As an estimator takes them: classes as whole numbers, and quantities in their units."""
        columns = {one.name: _for_fit(one) for one in self}
        return pd.DataFrame(columns) if len(self) > 1 else columns[self[0].name]


def _for_fit(attribute: Attribute) -> np.ndarray | pd.Categorical:
    if not attribute.classes:
        return attribute.in_units(attribute.values)
    present = np.unique(attribute.values)
    lost = len(present) > MAX_FLOAT_CLASSES and not _are_codes(present)  # some classes are absent
    return pd.Categorical(attribute.values, ordered=True) if lost else attribute.values


def read_attributes(given: Any, role: str, rows: int) -> Labels:
    """Numbers are a quantity, unless they are few and whole, or integers that count classes."""
    if given is None:
        raise ValueError(f"{role} is required")
    table = as_frame(given)
    if len(table) != rows or not table.shape[1]:
        raise ValueError(f"{role} has shape {table.shape}, but there are {rows} rows of features")
    numbered = "{role}" if table.shape[1] == 1 else "{role} {name}"
    return Labels(
        _attribute(column, name if isinstance(name, str) else numbered.format(role=role, name=name))
        for name, column in table.items()
    )


def _are_codes(distinct: Sequence[int] | np.ndarray) -> bool:
    return distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1


def _attribute(column: pd.Series, name: str) -> Attribute:
    codes, labels = pd.factorize(column, sort=True)
    if missing := int(np.sum(codes < 0)):
        raise ValueError(f"{name} is missing in {missing} rows; drop or fill them")
    if pd.api.types.infer_dtype(np.asarray(labels)) == "string":
        merged, spellings = pd.factorize(pd.Index(map(plain_spelling, labels)), sort=True)
        if len(spellings) < len(labels):
            codes, labels = merged[codes], spellings
    if len(labels) < 2:
        raise ValueError(f"{name} has one class only, the same value in every row")
    is_number = pd.api.types.infer_dtype(column) in ("floating", "mixed-integer-float", "decimal")
    if pd.api.types.is_integer_dtype(column) and len(labels) > MAX_FLOAT_CLASSES:
        is_number = not _are_codes(labels)
        warnings.warn(
            f"{name} has {len(labels):,} different integers, and is read as "
            f"{'a quantity' if is_number else 'classes'}; pass floats for a quantity, and text "
            "or a pandas Categorical for classes",
            stacklevel=5,
        )
    if is_number:
        distinct = np.asarray(labels, dtype=np.float64)
        if not np.isfinite(distinct).all():
            raise ValueError(f"{name} has infinite values")
        if len(labels) > MAX_FLOAT_CLASSES or (len(labels) > 2 and np.any(distinct % 1)):
            numbers = distinct[codes]
            mean, spread = float(numbers.mean()), float(numbers.std())
            return Attribute(name, (numbers - mean) / spread, 0, (), mean, spread)
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"{name} has {len(labels):,} classes and the limit is {MAX_CLASSES:,}: "
            "merge rare classes or, if it is a quantity, pass it as floats"
        )
    return Attribute(name, codes.astype(np.int64), len(labels), [str(one) for one in labels])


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
