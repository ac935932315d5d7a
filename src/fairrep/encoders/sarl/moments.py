"""Sums over rows, which is all that a regression in the primal needs."""

import itertools
import operator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy import linalg

from fairrep.core.parallel import in_parallel
from fairrep.encoders.sarl.kernels import Change, FeatureMap

TILE = 512  # the side of the part of a wide Gram matrix that a thread sums
WIDE_BLOCK_ROWS = 2000  # at a time, so that memory does not grow with the rows


@dataclass(frozen=True)
class Moments:
    rows: int
    gram: np.ndarray  # ΦᵀΦ in Fortran's order; only its upper triangle counts
    cross: np.ndarray  # ΦᵀT
    feature_sum: np.ndarray
    target_sum: np.ndarray

    @classmethod
    def of(
        cls,
        x: np.ndarray,
        targets: np.ndarray,
        features: FeatureMap,
        rows: np.ndarray | None,
        change: Change = np.asarray,
    ) -> Moments:
        """Of these `rows`, or of all. Products have the precision in which `change` leaves Φ."""
        count, width = len(x if rows is None else rows), len(features.shift)
        wide, repeats = width > TILE, None
        if wide and (equal := features.equal_rows(x, rows)):
            first, codes = equal
            repeats, sums = np.bincount(codes), np.zeros((len(first), targets.shape[1]))
            np.add.at(sums, codes, targets if rows is None else targets[rows])
            x, targets, rows, count = x[first], sums / repeats[:, None], None, len(first)

        def summed(blocks: list[slice]) -> Moments:
            gram, cross = np.zeros((width, width)), np.zeros((targets.shape[1] + 1, width))
            totals = np.zeros(len(cross))
            for block in blocks:
                chosen = block if rows is None else rows[block]
                values = features.mapped(x[chosen], change) if wide else change(features(x[chosen]))
                left = np.ones((len(cross), len(values)))  # the last row sums the features
                left[:-1] = targets[chosen].T
                totals += left.sum(1) if repeats is None else left @ repeats[block]
                if repeats is not None:  # c equal rows count as one that is √c times as long
                    values *= np.sqrt(repeats[block, None])
                    left *= np.sqrt(repeats[block])
                left = left.astype(values.dtype, copy=False)
                if wide:
                    in_parallel(partial(_add_tile, gram, cross, values, left), _tiles(width))
                else:
                    gram += values.T @ values
                    cross += left @ values
            return cls(int(totals[-1]), gram.T, cross[:-1].T, cross[-1], totals[:-1])

        if wide:  # threads share one Gram matrix, where a narrow one's rows are shared out
            starts = range(0, count, WIDE_BLOCK_ROWS)
            return summed([slice(start, start + WIDE_BLOCK_ROWS) for start in starts])
        return reduce(operator.add, in_parallel(summed, features.parts(count) or [[]]))

    def __add__(self, other: Moments) -> Moments:
        return Moments(*(value + vars(other)[name] for name, value in vars(self).items()))

    def __sub__(self, other: Moments) -> Moments:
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
