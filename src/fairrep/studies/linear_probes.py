"""The paper's linear probes, run to convergence.

An unconverged probe keeps some of its random start, and so finds a leak where there is none.
Each takes training rows with their class codes, and returns class scores for every held-out set.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from fairrep.core.labels import Attribute

ROUNDING = 1e-6  # embeddings are float32: less than this share of their size is noise


def logistic(z: np.ndarray, labels: Attribute, held_out: Sequence[np.ndarray]) -> list[np.ndarray]:
    """On standardised columns, with scikit-learn's default penalty, C = 1."""
    mean, spread = z.mean(0, dtype=np.float64), z.std(0, dtype=np.float64)
    spread[np.ptp(z, axis=0) == 0] = np.inf
    # Rows lie along the second axis, where NumPy sums over few classes far faster.
    train, *others = (
        np.vstack([((rows - mean) / spread).T, np.ones(len(rows))]) for rows in (z, *held_out)
    )
    truth = np.eye(labels.classes)[:, labels.values]
    penalised = np.arange(len(train)) < z.shape[1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(labels.classes, -1)
        logs, shrunk = log_softmax(weights @ train, axis=0), weights * penalised
        value = np.sum(shrunk**2) / 2 - np.sum(truth * logs)
        return value / len(z), ((np.exp(logs) - truth) @ train.T + shrunk).ravel() / len(z)

    start = np.zeros(labels.classes * len(train))
    weights = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(labels.classes, -1)
    return [softmax(weights @ rows, axis=0).T for rows in others]


def least_squares(
    z: np.ndarray, labels: Attribute, held_out: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Regression on the one-hot labels; the shortest solution where there are several."""
    mean, truth = z.mean(0, dtype=np.float64), np.eye(labels.classes)[labels.values]
    weights = np.linalg.lstsq(z - mean, truth - truth.mean(0), rcond=ROUNDING)[0]
    return [(rows - mean) @ weights + truth.mean(0) for rows in held_out]


LINEAR_PROBES = {"logistic": logistic, "least-squares": least_squares}
