"""Sums over rows, which is all that a regression in the primal needs."""

import itertools
import operator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy import linalg

from fairrep.core.parallel import in_parallel
from fairrep.encoders.sarl.kernels import FeatureMap

TILE = 512  # the side of the part of a wide Gram matrix that a thread sums
WIDE_BLOCK_VALUES = 2**23  # 64 MB of features at a time, so that memory does not grow with the rows


@dataclass(frozen=True)
class Moments:
    rows: int
    gram: np.ndarray  # ΦᵀΦ in Fortran's order; only its upper triangle counts
    cross: np.ndarray  # ΦᵀT
    feature_sum: np.ndarray
    target_sum: np.ndarray

    @classmethod
    def of(
        cls, x: np.ndarray, targets: np.ndarray, features: FeatureMap, rows: np.ndarray | None
    ) -> "Moments":
        """Of these `rows`, or of all."""
        count, width = len(x if rows is None else rows), len(features.shift)
        wide = width > TILE

        def summed(blocks: list[slice]) -> Moments:
            gram, cross = np.zeros((width, width)), np.zeros((targets.shape[1] + 1, width))
            taken, target_sum = 0, np.zeros(targets.shape[1])
            for block in blocks:
                chosen = block if rows is None else rows[block]
                values = features.project(x[chosen]) if wide else features(x[chosen])
                left = np.ones((len(cross), len(values)))  # the last row sums the features
                left[:-1] = targets[chosen].T
                if wide:
                    in_parallel(partial(_add_tile, gram, cross, values, left), _tiles(width))
                else:
                    gram += values.T @ values
                    cross += left @ values
                taken, target_sum = taken + len(values), target_sum + left[:-1].sum(1)
            return cls(taken, gram.T, cross[:-1].T, cross[-1], target_sum)

        if wide:  # threads share one Gram matrix, where a narrow one's rows are shared out
            size = max(TILE, WIDE_BLOCK_VALUES // width)
            return summed([slice(start, start + size) for start in range(0, count, size)])
        return reduce(operator.add, in_parallel(summed, features.parts(count) or [[]]))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(*(value + vars(other)[name] for name, value in vars(self).items()))

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(*(value - vars(other)[name] for name, value in vars(self).items()))

    def squares(self, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """FᵀF for the predictions F = Φ·weights − offset."""
        mixed = np.outer(self.feature_sum @ weights, offset)
        products = weights.T @ linalg.blas.dsymm(1.0, self.gram, weights)
        return products - mixed - mixed.T + self.rows * np.outer(offset, offset)


def _tiles(width: int) -> list[tuple[slice, slice]]:
    sides = [slice(start, start + TILE) for start in range(0, width, TILE)]
    return list(itertools.combinations_with_replacement(sides, 2))


def _add_tile(
    gram: np.ndarray,
    cross: np.ndarray,
    values: np.ndarray,
    left: np.ndarray,
    tile: tuple[slice, slice],
) -> None:
    earlier, later = tile
    gram[later, earlier] += values[:, later].T @ values[:, earlier]
    if earlier == later:
        cross[:, later] += left @ values[:, later]
