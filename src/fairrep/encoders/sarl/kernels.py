"""Feature maps φ: the features themselves, or kernel values against stored rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from fairrep.core.parallel import in_parallel

BLOCK_VALUES, FEWEST_BLOCK_ROWS = 2**17, 256  # features at a time: about what the cache holds
PARTS, PART_VALUES = 16, 2**19  # that threads share out; smaller ones are not worth a thread
MOST_COMPARED_VALUES = 2**24  # looking for equal rows copies them

Change = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    degree: int
    coef0: float

    def __call__(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.against(columns)(rows)

    def against(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """scikit-learn's `rbf` or `poly` kernel, from one product and in-place passes."""
        if self.name != "rbf":
            return partial(self._polynomial, self.gamma * columns)
        # Distances are taken about the centre: far from the origin they would cancel.
        centre = columns.mean(0)
        columns = columns - centre
        norms = np.einsum("ij,ij->i", columns, columns)
        right = np.column_stack([2 * columns, -np.ones(len(columns)), -norms])
        return partial(self._gaussian, centre, self.gamma * right)

    def _gaussian(self, centre: np.ndarray, right: np.ndarray, rows: np.ndarray) -> np.ndarray:
        rows = rows - centre
        left = np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])
        values = left @ right.T
        return np.exp(values, out=values)

    def _polynomial(self, right: np.ndarray, rows: np.ndarray) -> np.ndarray:
        values = np.asarray(rows, dtype=np.float64) @ right.T
        for block in np.array_split(values, 1 + values.size // 2**15):
            base = block + self.coef0
            block[:] = base
            for _ in range(self.degree - 1):  # several times faster than np.power
                block *= base
        return values


@dataclass(frozen=True)
class FeatureMap:
    """φ(x) − shift. The shift is near the mean, so that sums of squares do not cancel."""

    shift: np.ndarray
    kernel: Kernel | None = None
    landmarks: np.ndarray | None = None

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self._kernel_values is None:
            return x - self.shift
        values = self._kernel_values(x)
        values -= self.shift
        return values

    @cached_property
    def _kernel_values(self) -> Callable[[np.ndarray], np.ndarray] | None:
        if self.kernel is None or self.landmarks is None:
            return None
        return self.kernel.against(self.landmarks)

    def parts(self, rows: int) -> list[list[slice]]:
        """The rows in blocks, and the blocks in runs for a thread each."""
        size = max(FEWEST_BLOCK_ROWS, BLOCK_VALUES // len(self.shift))
        blocks = [slice(start, start + size) for start in range(0, rows, size)]
        count = min(PARTS, len(blocks), 1 + rows * len(self.shift) // PART_VALUES)
        return [blocks[part::count] for part in range(count)]

    def project(self, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The features times `weights`."""
        if equal := self.equal_rows(x):
            first, codes = equal
            return self.mapped(x[first], lambda values: values @ weights)[codes]
        return self.mapped(x, lambda values: values @ weights)

    def mapped(self, x: np.ndarray, change: Change = np.asarray) -> np.ndarray:
        """What `change` makes of the features, a block of rows at a time."""
        like = change(np.empty((0, len(self.shift))))
        result = np.empty((len(x), like.shape[1]), like.dtype)

        def fill(blocks: list[slice]) -> None:
            for rows in blocks:
                result[rows] = change(self(x[rows]))

        in_parallel(fill, self.parts(len(x)))
        return result

    def equal_rows(
        self, x: np.ndarray, rows: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """Among `rows` or all: one of each kind, and each row's kind. None if few are equal."""
        if len(self.shift) < 4 * x.shape[1] or not 0 < x.size <= MOST_COMPARED_VALUES:
            return None
        rows = np.arange(len(x)) if rows is None else rows
        whole = np.ascontiguousarray(x[rows]).view(np.dtype((np.void, x[0].nbytes))).ravel()
        codes, kinds = pd.factorize(whole.astype(object))
        if len(kinds) >= 0.95 * len(rows):
            return None
        return rows[np.unique(codes, return_index=True)[1]], codes
