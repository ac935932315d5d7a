"""The one ridge regression behind a whole path, in the primal or in the dual."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import linalg

from fairrep.encoders.sarl.kernels import FeatureMap, Kernel

RANK_CUTOFF = 1e-10
JITTER = 1e-14  # of a Gram matrix's trace: the size of its rounding errors
FOLDS = 5
ENOUGH_VALIDATION_ROWS = 1000
RIDGE_STEP, RIDGE_START, RIDGE_RANGE = 4.0, -5, range(-15, 3)  # ρ = trace(K) · step^exponent

Errors = Callable[[float], np.ndarray]  # a ridge to each target column's squared error on a fold


@dataclass(frozen=True)
class Regression:
    """Predictions are `features(x) @ weights - offset`; F holds those of the training rows."""

    features: FeatureMap
    weights: np.ndarray
    offset: np.ndarray
    cross: np.ndarray  # TᵀF / n
    covariance: np.ndarray  # FᵀF / n
    ridge: float


@dataclass(frozen=True)
class Problem:
    x: np.ndarray
    targets: np.ndarray  # T, centred
    importance: np.ndarray  # of each column's error when the ridge is chosen
    ridge: float | None  # None: choose it on held-out rows
    seed: int

    def folds(self) -> list[np.ndarray]:
        """Validation folds: all five on small data, fewer once they hold enough rows."""
        if self.ridge is not None:
            return []
        rows = np.random.default_rng(self.seed).permutation(len(self.x))
        folds = np.array_split(rows, min(FOLDS, len(rows)))
        return [np.sort(fold) for fold in folds[: -(-ENOUGH_VALIDATION_ROWS // len(folds[0]))]]

    def best_ridge(self, trace: float, folds: Sequence[Errors]) -> float:
        """Walk a geometric grid downhill in validation error."""

        @cache
        def error(exponent: int) -> float:
            if exponent not in RIDGE_RANGE:
                return np.inf
            return sum(
                float(fold(trace * RIDGE_STEP**exponent) @ self.importance) for fold in folds
            )

        best = RIDGE_START
        for step in (-1, 1):
            while error(best + step) < error(best) * (1 - 1e-4):
                best += step
            if best != RIDGE_START:
                break
        return trace * RIDGE_STEP**best


def fit_linear(problem: Problem) -> Regression:
    """The ridge acts on standardised features, so units do not matter."""
    x = problem.x
    sample = x[:: max(1, len(x) // 256)]
    # Taken about the first row, a constant column becomes exactly zero.
    features = FeatureMap(x[0] + np.subtract(sample, x[0], dtype=np.float64).mean(0))
    if x.shape[1] <= len(x):
        return _fit_primal(problem, features, None)
    mean = features(x).mean(0)
    centred = features(x) - mean
    scale = _inverse(centred.std(0))
    centred *= scale
    dual, fitted, ridge = _solve_dual(problem, centred @ centred.T)
    weights = scale[:, None] * (centred.T @ dual)
    return _from_fitted(problem, features, weights, mean @ weights, fitted, ridge)


def fit_exact(problem: Problem, kernel: Kernel) -> Regression:
    x = problem.x.astype(np.float64)
    gram = kernel(x, x)
    features = FeatureMap(gram.mean(0), kernel, x)
    dual, fitted, ridge = _solve_dual(problem, _centre(gram))
    return _from_fitted(problem, features, dual, np.zeros(dual.shape[1]), fitted, ridge)


def fit_landmarks(problem: Problem, kernel: Kernel, count: int) -> Regression:
    """Nyström: the same regression, within the span of `count` distinct training rows."""
    drawn = np.random.default_rng(problem.seed).permutation(len(problem.x))[: 4 * count]
    _, first = np.unique(problem.x[drawn], axis=0, return_index=True)
    landmarks = problem.x[drawn[np.sort(first)[:count]]].astype(np.float64)
    penalty = kernel(landmarks, landmarks)
    return _fit_primal(problem, FeatureMap(penalty.mean(0), kernel, landmarks), penalty)


@dataclass(frozen=True)
class _Moments:
    """Sums over rows, which is all that the primal needs. `gram` holds its upper triangle only."""

    rows: int
    gram: np.ndarray  # ΦᵀΦ
    cross: np.ndarray  # ΦᵀT
    feature_sum: np.ndarray
    target_sum: np.ndarray

    @classmethod
    def of(cls, problem: Problem, features: FeatureMap, rows: np.ndarray | None) -> "_Moments":
        count = len(problem.x if rows is None else rows)
        width, outputs = len(features.shift), problem.targets.shape[1]
        gram = np.zeros((width, width), order="F")
        cross = np.zeros((width, outputs + 1), order="F")
        targets = np.ones((count, outputs + 1))  # the last column sums the features
        targets[:, :-1] = problem.targets if rows is None else problem.targets[rows]
        for block in features.blocks(count):
            values = features(problem.x[block if rows is None else rows[block]]).T
            linalg.blas.dsyrk(1.0, values, 1.0, gram, overwrite_c=True)
            linalg.blas.dgemm(1.0, values, targets[block].T, 1.0, cross, 0, 1, overwrite_c=True)
        return cls(count, gram, cross[:, :-1], cross[:, -1], np.ones(count) @ targets[:, :-1])

    def __add__(self, other: "_Moments") -> "_Moments":
        return _Moments(*(value + vars(other)[name] for name, value in vars(self).items()))

    def __sub__(self, other: "_Moments") -> "_Moments":
        return _Moments(*(value - vars(other)[name] for name, value in vars(self).items()))

    def solve(self, penalty: np.ndarray | None, ridge: float) -> np.ndarray:
        """Weights of the centred regression. Without `penalty`, each feature's variance is it."""
        mean = self.feature_sum / self.rows
        system = linalg.blas.dsyr(-self.rows, mean, a=self.gram)
        cross = self.cross - np.outer(mean, self.target_sum)
        if penalty is not None:
            linalg.blas.daxpy(penalty.ravel(), system.T.reshape(-1), a=ridge)
            return _solve(system, cross, ridge and JITTER * np.trace(system))
        variance = np.diag(system) / self.rows
        varies = np.diag(system) > 1e-12 * np.diag(self.gram)
        scale = _inverse(np.sqrt(np.where(varies, variance, 0)))[:, None]
        return scale * _solve(system * scale * scale.T, scale * cross, ridge)

    def squares(self, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """FᵀF for the predictions F = Φ·weights − offset."""
        mixed = np.outer(self.feature_sum @ weights, offset)
        products = weights.T @ linalg.blas.dsymm(1.0, self.gram, weights)
        return products - mixed - mixed.T + self.rows * np.outer(offset, offset)


def _fit_primal(problem: Problem, features: FeatureMap, penalty: np.ndarray | None) -> Regression:
    folds, ridge = problem.folds(), problem.ridge
    if ridge is None:
        held_out = [_Moments.of(problem, features, fold) for fold in folds]
        rest = np.delete(np.arange(len(problem.x)), np.concatenate(folds))
        total = sum(held_out, _Moments.of(problem, features, rest))
        trace = total.rows * float(len(total.gram) if penalty is None else _spread(penalty))
        ridge = problem.best_ridge(
            trace,
            [
                _primal_errors(total - moments, moments, penalty, problem.targets[fold])
                for moments, fold in zip(held_out, folds, strict=True)
            ],
        )
    else:
        total = _Moments.of(problem, features, None)
    weights = total.solve(penalty, ridge)
    offset = total.feature_sum @ weights / total.rows
    cross, covariance = total.cross.T @ weights, total.squares(weights, offset)
    return Regression(features, weights, offset, cross / total.rows, covariance / total.rows, ridge)


def _primal_errors(
    fit: _Moments, fold: _Moments, penalty: np.ndarray | None, targets: np.ndarray
) -> Errors:
    def errors(ridge: float) -> np.ndarray:
        weights = fit.solve(penalty, ridge)
        offset = (fit.feature_sum @ weights - fit.target_sum) / fit.rows
        agreement = np.sum(fold.cross * weights, axis=0) - fold.target_sum * offset
        return np.sum(targets**2, axis=0) - 2 * agreement + np.diag(fold.squares(weights, offset))

    return errors


def _solve_dual(problem: Problem, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Dual weights, fitted values and ridge, from the centred kernel matrix."""
    ridge = problem.ridge
    if ridge is None:
        folds = [_dual_errors(gram, problem.targets, fold) for fold in problem.folds()]
        ridge = problem.best_ridge(float(np.trace(gram)), folds)
    # Centring leaves the constant vector null. Lifting it changes nothing for centred targets.
    lift = 0.0 if ridge else np.trace(gram) / gram.size
    dual = _solve((gram + lift).T, problem.targets, ridge)
    dual -= dual.mean(0)
    return dual, gram @ dual, ridge


def _dual_errors(gram: np.ndarray, targets: np.ndarray, fold: np.ndarray) -> Errors:
    rest = np.delete(np.arange(len(gram)), fold)
    mean = targets[rest].mean(0)
    system = gram[np.ix_(rest, rest)]
    across = gram[np.ix_(fold, rest)] - system.mean(0)
    _centre(system)

    def errors(ridge: float) -> np.ndarray:
        dual = _solve(system.copy().T, targets[rest] - mean, ridge)
        return np.sum((across @ (dual - dual.mean(0)) + mean - targets[fold]) ** 2, axis=0)

    return errors


def _from_fitted(
    problem: Problem,
    features: FeatureMap,
    weights: np.ndarray,
    offset: np.ndarray,
    fitted: np.ndarray,
    ridge: float,
) -> Regression:
    cross, covariance = problem.targets.T @ fitted, fitted.T @ fitted
    return Regression(
        features, weights, offset, cross / len(fitted), covariance / len(fitted), ridge
    )


def _solve(system: np.ndarray, right: np.ndarray, ridge: float) -> np.ndarray:
    """(system + ridge·I)⁻¹ right from the upper triangle, which is overwritten."""
    trace = np.trace(system)
    if not np.isfinite(trace):
        raise ValueError("the kernel overflows on these features; scale them or lower gamma")
    if trace <= 0:
        return np.zeros_like(right)
    if ridge:
        system[np.diag_indices_from(system)] += max(ridge, JITTER * trace)
        factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
        return linalg.cho_solve(factor, right, check_finite=False)
    # Where no eigenvalue is near the cut-off, Cholesky gives the same answer far sooner.
    factor, singular = linalg.lapack.dpotrf(system)
    if not singular and linalg.lapack.dpocon(factor, trace)[0] > 10 * RANK_CUTOFF:
        return linalg.cho_solve((factor, False), right, check_finite=False)
    del factor
    values, vectors = linalg.eigh(system, lower=False, overwrite_a=True, driver="evd")
    kept = values > RANK_CUTOFF * values[-1]
    return vectors[:, kept] @ (vectors[:, kept].T @ right / values[kept, None])


def _centre(gram: np.ndarray) -> np.ndarray:
    gram -= gram.mean(0)
    gram -= gram.mean(1)[:, None]
    return gram


def _spread(gram: np.ndarray) -> float:
    """The variance of the rows in the kernel's feature space."""
    return float(np.trace(gram) / len(gram) - gram.mean())


def _inverse(spread: np.ndarray) -> np.ndarray:
    return np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
