"""Feature maps φ: the features themselves, or kernel values against stored rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

BLOCK_VALUES = 2**22  # 32 MB of features at a time, so that memory does not grow with the rows


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    degree: int
    coef0: float

    def __call__(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """scikit-learn's `rbf` or `poly` kernel, from one product and in-place passes."""
        if self.name == "rbf":
            # Distances are taken about the centre: far from the origin they would cancel.
            centre = columns.mean(0)
            rows, columns = rows - centre, columns - centre
            left = np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones(len(rows))])
            norms = np.einsum("ij,ij->i", columns, columns)
            right = np.column_stack([2 * columns, -np.ones(len(columns)), -norms])
            values = left @ (self.gamma * right).T
            return np.exp(values, out=values)
        values = np.asarray(rows, dtype=np.float64) @ (self.gamma * columns).T
        for block in np.array_split(values, 1 + values.size // 2**16):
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
        if self.kernel is None or self.landmarks is None:
            return x - self.shift
        values = self.kernel(x, self.landmarks)
        values -= self.shift
        return values

    def blocks(self, rows: int) -> Iterator[slice]:
        size = min(1024, max(64, BLOCK_VALUES // len(self.shift)))
        return (slice(start, start + size) for start in range(0, rows, size))

    def project(self, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        projected = np.empty((len(x), weights.shape[1]))
        for rows in self.blocks(len(x)):
            np.matmul(self(x[rows]), weights, out=projected[rows])
        return projected
