"""Every probe and attacker reads standardised columns, so that shrinking z hides nothing."""

import numpy as np
from numpy.typing import DTypeLike

BLOCK_VALUES = 50_000  # so that the steps in double precision stay in the cache


def standardised(z: np.ndarray, *others: np.ndarray, dtype: DTypeLike) -> list[np.ndarray]:
    """`z` and the `others`, less the mean of `z` and over its spread. A constant column is 0."""
    step = max(1, BLOCK_VALUES // z.shape[1])
    first = z[0].astype(np.float64)
    total, squares = np.zeros((2, z.shape[1]))
    for start in range(0, len(z), step):
        shifted = z[start : start + step] - first
        total += np.einsum("ij->j", shifted)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    mean, spread = first + total / len(z), np.sqrt(squares / len(z) - (total / len(z)) ** 2)
    spread[spread == 0] = np.inf
    results = [np.empty(rows.shape, dtype) for rows in (z, *others)]
    for rows, result in zip((z, *others), results, strict=True):
        for start in range(0, len(rows), step):
            np.divide(rows[start : start + step] - mean, spread, out=result[start : start + step])
    return results


def principal_axes(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squares along them, lowest first, and the axes as columns."""
    if len(z) >= z.shape[1]:
        squares, axes = np.linalg.eigh(z.T @ z)
        return squares, axes
    squares, weights = np.linalg.eigh(z @ z.T)
    spanned = squares >= 1e-12 * squares[-1]
    return squares[spanned], z.T @ weights[:, spanned] / np.sqrt(squares[spanned] + 1e-300)
