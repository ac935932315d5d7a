"""Regularised linear models: discriminants or logistic for classes, ridge for a quantity."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import log_softmax

from fairrep.core.labels import Attribute

RIDGES = (1e-3, 1e-2, 0.1, 0.5, 3.0, 30.0, 1000.0)  # on features of unit variance
MOST_TUNING_VALUES = 20_000  # rows × classes
FEWEST_TUNING_ROWS = 1000
SMOOTHING = 1e-3  # keeps a model finite where the classes are separable
LOGISTIC_C, LOGISTIC_STEPS, ABSENT = 0.1, 25, -15.0

Linear = tuple[np.ndarray, np.ndarray]  # weights and offsets of the logits, or of the value


def fit_linear(x: np.ndarray, labels: Attribute, new: np.ndarray, answers: Attribute) -> Linear:
    """In closed form. The `new` rows choose the ridge, and how sharp the probabilities are."""
    tuning = slice(max(FEWEST_TUNING_ROWS, MOST_TUNING_VALUES // (labels.classes or 1)))
    fit = _discriminants if labels.classes else _ridge
    mean, scale = _scaling(x)
    linear = fit((x - mean) / scale, labels, (new[tuning] - mean) / scale, answers.values[tuning])
    return _unscaled(linear, mean, scale)


def fit_logistic(x: np.ndarray, labels: Attribute) -> Linear:
    """Slower than discriminants, but it does not take the classes for normal."""
    mean, scale = _scaling(x)
    present, codes = np.unique(labels.values, return_inverse=True)
    found = _logistic(np.column_stack([(x - mean) / scale, np.ones(len(x))]), codes)
    weights, offsets = np.zeros((x.shape[1], labels.classes)), np.full(labels.classes, ABSENT)
    weights[:, present], offsets[present] = found[:-1], found[-1]
    return _unscaled((weights, offsets), mean, scale)


def _logistic(x: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """scikit-learn's model and steps, thrice as fast with many classes. x ends with ones."""
    x, rows, classes = x.astype(np.float32), np.arange(len(x)), codes.max() + 1
    # Of two classes, each holds half of the weight that is penalised.
    penalty = np.append(np.full(x.shape[1] - 1, (2 if classes == 2 else 1) / LOGISTIC_C), 0)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(classes, -1)
        scores = weights.astype(np.float32) @ x.T
        scores -= scores.max(0)
        own = scores[codes, rows]
        totals = np.exp(np.maximum(scores, -40, out=scores), out=scores).sum(0)
        scores /= totals
        scores[codes, rows] -= 1
        value = np.sum(np.log(totals) - own, dtype=np.float64) + np.sum(penalty * weights**2) / 2
        return value / len(x), (scores @ x + penalty * weights).ravel() / len(x)

    options = {"maxiter": LOGISTIC_STEPS, "gtol": 1e-4}  # stopping early regularises too
    start = np.zeros(classes * x.shape[1])
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(classes, -1).T


def _scaling(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    extent = np.ptp(x, axis=0)
    spread = np.where(extent > 0, x.std(0, dtype=np.float64), np.inf)
    # A rare 0/1 column would become huge at unit variance.
    return x.mean(0, dtype=np.float64), np.where(extent == 1, 0.5, spread)


def _unscaled(linear: Linear, mean: np.ndarray, scale: np.ndarray) -> Linear:
    weights = linear[0] / scale[:, None]
    return weights, linear[1] - mean @ weights


def _ridge(x: np.ndarray, labels: Attribute, new: np.ndarray, truth: np.ndarray) -> Linear:
    offset = labels.values.mean(keepdims=True)
    solve = _solver(x, x.T @ (labels.values - offset)[:, None] / len(x))
    best = min(map(solve, RIDGES), key=lambda w: np.square(new @ w[:, 0] + offset - truth).sum())
    return best, offset


def _discriminants(x: np.ndarray, labels: Attribute, new: np.ndarray, truth: np.ndarray) -> Linear:
    counts = np.bincount(labels.values, minlength=labels.classes)
    members = (1 / counts[labels.values], (labels.values, np.arange(len(x))))
    means = sparse.csr_array(members, (labels.classes, len(x))) @ x
    x -= means[labels.values]
    solve, priors = _solver(x, means.T), np.log((counts + 0.01) / len(x))

    def tuned(ridge: float) -> tuple[float, Linear]:
        weights = solve(ridge)
        offsets = -np.sum(means.T * weights, axis=0) / 2
        logits = np.ascontiguousarray((new @ weights + offsets).T)  # short rows are slow

        def loss(log_sharpness: float) -> float:
            logs = log_softmax(np.exp(log_sharpness) * logits + priors[:, None], axis=0)
            return -logs[truth, np.arange(len(truth))].mean() - SMOOTHING * logs.mean()

        found = optimize.minimize_scalar(loss, bounds=(-9, 9), options={"xatol": 0.03})
        return found.fun, (np.exp(found.x) * weights, np.exp(found.x) * offsets + priors)

    return min(map(tuned, RIDGES), key=lambda result: result[0])[1]


def _solver(x: np.ndarray, right: np.ndarray) -> Callable[[float], np.ndarray]:
    """A ridge to (xᵀx/n + ridge)⁻¹·right, through the smaller of the two Gram matrices."""
    wide = x.shape[1] > len(x)
    gram = (x @ x.T if wide else x.T @ x) / len(x)
    projected = x @ right if wide else right

    def solve(ridge: float) -> np.ndarray:
        factor = linalg.cho_factor(gram + ridge * np.eye(len(gram)), check_finite=False)
        solved = linalg.cho_solve(factor, projected, check_finite=False)
        return (right - x.T @ solved / len(x)) / ridge if wide else solved

    return solve
