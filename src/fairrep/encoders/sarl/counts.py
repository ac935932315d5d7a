"""`Moments` of one-hot features and classes: counts, which take 64 rows at a time."""

from dataclasses import dataclass

import numpy as np

from fairrep.encoders.sarl.moments import Moments

BLOCK_ROWS = 256


@dataclass(frozen=True)
class Indicators:
    features: np.ndarray  # of booleans
    classes: np.ndarray  # of booleans; less `shares`, they are the targets
    shares: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, targets: np.ndarray) -> Indicators | None:
        """None unless x is all 0 and 1, and the centred targets are classes."""
        ones = np.empty(x.shape, dtype=bool)
        for start in range(0, len(x), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            if not (np.equal(x[block], 1, out=ones[block]) | (x[block] == 0)).all():
                return None
        classes = targets > 0
        shares = classes[0] - targets[0]
        centred = classes - targets
        centred -= shares
        return cls(ones, classes, shares) if np.abs(centred).max() < 1e-15 else None

    def moments(self, rows: np.ndarray | None) -> Moments:
        """Of these `rows`, or of all."""
        parts = [one if rows is None else one[rows] for one in (self.features, self.classes)]
        count, width = parts[0].shape
        words = np.vstack([_packed(part) for part in parts])
        both = np.zeros((width, len(words)), order="F")
        for column in range(width):
            both[column, column:] = _ones(words[column:] & words[column])
        sums = both.diagonal().copy()
        cross = both[:, width:] - np.outer(sums, self.shares)
        return Moments(
            count, both[:, :width], cross, sums, _ones(words[width:]) - count * self.shares
        )


def _packed(booleans: np.ndarray) -> np.ndarray:
    """(columns, words) of bits, in an order that depends on the number of rows alone."""
    count, width = booleans.shape
    size = 8 * (1 + count // 64)
    packed = np.zeros((size, width), dtype=np.uint8)
    for start in range(0, count, size):  # np.packbits is slow along this axis
        packed += packed
        packed[: count - start] += booleans[start : start + size].view(np.uint8)
    return np.ascontiguousarray(packed.T).view(np.uint64)


def _ones(words: np.ndarray) -> np.ndarray:
    return np.bitwise_count(words).sum(1, dtype=np.uint32)
