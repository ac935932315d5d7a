"""The paper's linear probes, run to convergence.

An unconverged probe keeps some of its random start, and so finds a leak where there is none.
Each takes training rows with their class codes, and returns class scores for every held-out set.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from fairrep.core.labels import Attribute
from fairrep.leakage.scaling import principal_axes, standardised

ROUNDING = 1e-6  # embeddings are float32: less than this share of their size is noise
CURVATURE = 0.05  # a guess at the loss's, which affects only the speed
TOLERANCES = {"gtol": 1e-4, "maxcor": 5}


def logistic(z: np.ndarray, labels: Attribute, held_out: Sequence[np.ndarray]) -> list[np.ndarray]:
    """On standardised columns, with scikit-learn's default penalty, C = 1."""
    z, *others = standardised(z, *held_out, dtype=np.float64)
    # Along principal axes that are scaled to about unit curvature, L-BFGS needs few steps.
    squares, axes = principal_axes(z)
    curvature = CURVATURE / labels.classes
    scales = (curvature * squares + 1) ** -0.5
    penalties, constant = np.append(scales**2, 0), (curvature * len(z)) ** -0.5
    # Rows lie along the second axis, where NumPy sums over few classes far faster.
    train, *others = (
        np.vstack([(axes * scales).T @ rows.T, np.full(len(rows), constant)])
        for rows in (z, *others)
    )
    sums = (np.arange(labels.classes)[:, None] == labels.values) @ train.T

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(labels.classes, -1)
        odds, shrunk = weights @ train, weights * penalties
        highest = odds.max(0)
        totals = np.exp(np.subtract(odds, highest, out=odds), out=odds).sum(0)
        value = np.vdot(weights, shrunk / 2 - sums) + highest.sum() + np.log(totals).sum()
        return value, (np.divide(odds, totals, out=odds) @ train.T - sums + shrunk).ravel()

    weights = minimize(loss, np.zeros(sums.size), jac=True, method="L-BFGS-B", options=TOLERANCES).x
    return [softmax(weights.reshape(sums.shape) @ rows, axis=0).T for rows in others]


def least_squares(
    z: np.ndarray, labels: Attribute, held_out: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Regression on the one-hot labels; the shortest solution where there are several."""
    mean, truth = z.mean(0, dtype=np.float64), np.eye(labels.classes)[labels.values]
    weights = np.linalg.lstsq(z - mean, truth - truth.mean(0), rcond=ROUNDING)[0]
    return [(rows - mean) @ weights + truth.mean(0) for rows in held_out]


LINEAR_PROBES = {"logistic": logistic, "least-squares": least_squares}
