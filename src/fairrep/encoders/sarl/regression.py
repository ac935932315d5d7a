"""The one ridge regression behind a whole path, in the primal or in the dual."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import linalg

from fairrep.core.parallel import in_parallel
from fairrep.encoders.sarl.counts import Indicators
from fairrep.encoders.sarl.kernels import FeatureMap, Kernel
from fairrep.encoders.sarl.lanczos import Lanczos
from fairrep.encoders.sarl.moments import Moments

RANK_CUTOFF = 1e-10
JITTER = 1e-14  # of a Gram matrix's trace: the size of its rounding errors
FOLDS = 5
ENOUGH_VALIDATION_ROWS = 1000
LANCZOS_ROWS, LANCZOS_SHARE = 1000, 1 / 16  # of the rows; more vectors cost more than Cholesky
LANCZOS_RIDGE = 2e-6  # of the trace: the least for which products in single precision will do
SINGLE_LANDMARKS, ANCHORS = 3000, 128  # with fewer, the Gram matrix is not most of the work
SINGLE_TOLERANCE = 1e-4  # on the variance of each column of predictions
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


Fit = tuple[Regression, np.ndarray | None]  # with F, where fitting computed it anyway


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
            errors = in_parallel(lambda fold: fold(trace * RIDGE_STEP**exponent), folds)
            return float(np.sum(errors, axis=0) @ self.importance)

        best = RIDGE_START
        for step in (-1, 1):
            while error(best + step) < error(best) * (1 - 1e-4):
                best += step
            if best != RIDGE_START:
                break
        return trace * RIDGE_STEP**best


def fit_linear(problem: Problem) -> Fit:
    """The ridge acts on standardised features, so units do not matter."""
    x = problem.x
    if x.shape[1] <= len(x) and (found := Indicators.of(x, problem.targets)):
        return _fit_primal(problem, FeatureMap(np.zeros(x.shape[1])), None, found.moments), None
    sample = x[:: max(1, len(x) // 256)]
    # Taken about the first row, a constant column becomes exactly zero.
    features = FeatureMap(x[0] + np.subtract(sample, x[0], dtype=np.float64).mean(0))
    if x.shape[1] <= len(x):
        return _fit_primal(problem, features, None), None
    mean = features(x).mean(0)
    centred = features(x) - mean
    scale = _inverse(centred.std(0))
    centred *= scale
    dual, fitted, ridge = _solve_dual(problem, centred @ centred.T)
    weights = scale[:, None] * (centred.T @ dual)
    return _from_fitted(problem, features, weights, mean @ weights, fitted, ridge)


def fit_exact(problem: Problem, kernel: Kernel) -> Fit:
    x = problem.x.astype(np.float64)
    gram = FeatureMap(np.zeros(len(x)), kernel, x).mapped(x)
    features = FeatureMap(gram.mean(0), kernel, x)
    dual, fitted, ridge = _solve_dual(problem, _centre(gram))
    return _from_fitted(problem, features, dual, np.zeros(dual.shape[1]), fitted, ridge)


def fit_landmarks(problem: Problem, kernel: Kernel, count: int) -> Fit:
    """Nyström: the same regression, within the span of `count` distinct training rows."""
    drawn = np.random.default_rng(problem.seed).permutation(len(problem.x))[: 4 * count]
    _, first = np.unique(problem.x[drawn], axis=0, return_index=True)
    landmarks = problem.x[drawn[np.sort(first)[:count]]].astype(np.float64)
    penalty = kernel(landmarks, landmarks)
    features = FeatureMap(penalty.mean(0), kernel, landmarks)
    if problem.ridge and len(landmarks) >= SINGLE_LANDMARKS:
        with suppress(linalg.LinAlgError):
            return _fit_in_single_precision(problem, features, penalty, problem.ridge)
    return _fit_primal(problem, features, penalty), None


def _fit_in_single_precision(
    problem: Problem, features: FeatureMap, penalty: np.ndarray, ridge: float
) -> Fit:
    """Half the time of `_fit_primal`, or a LinAlgError. Only the weights feel the rounding.

    A kernel's columns are nearly collinear. Once a few of them, the anchors, are regressed out of
    the others, single precision can tell the rest apart.
    """
    sample = penalty - features.shift
    anchors = sample[:, :ANCHORS]
    slopes = _solve(anchors.T @ anchors, anchors.T @ sample, 0.0).astype(np.float32)
    slopes[:, :ANCHORS] = 0
    del sample, anchors

    def residuals(values: np.ndarray, kind: type = np.float32) -> np.ndarray:
        values = values.astype(kind)
        values -= values[:, :ANCHORS] @ slopes
        return values

    with np.errstate(over="ignore", invalid="ignore"):
        rough = Moments.of(problem.x, problem.targets, features, None, residuals)
    if not np.isfinite(np.trace(rough.gram)):
        raise linalg.LinAlgError("single precision overflows")
    weights = _solve_primal(rough, residuals(residuals(penalty, float).T, float).T, ridge)
    expected = np.diag(rough.squares(weights, rough.feature_sum @ weights / rough.rows))
    weights[:ANCHORS] -= slopes @ weights
    fitted = features.project(problem.x, weights)
    offset = fitted.mean(0)
    fitted -= offset
    # Weights that fit the Gram matrix's rounding errors give other predictions than it expects.
    miss = np.abs(np.einsum("ij,ij->j", fitted, fitted) - expected)
    if not np.all(miss < SINGLE_TOLERANCE * expected):
        raise linalg.LinAlgError("single precision is too coarse")
    return _from_fitted(problem, features, weights, offset, fitted, ridge)


def _solve_primal(moments: Moments, penalty: np.ndarray | None, ridge: float) -> np.ndarray:
    """Weights of the centred regression. Without `penalty`, each feature's variance is it."""
    mean = moments.feature_sum / moments.rows
    system = linalg.blas.dsyr(-moments.rows, mean, a=moments.gram)
    cross = moments.cross - np.outer(mean, moments.target_sum)
    if penalty is not None:
        linalg.blas.daxpy(penalty.ravel(), system.T.reshape(-1), a=ridge)
        return _solve(system, cross, ridge and JITTER * np.trace(system))
    variance = np.diag(system) / moments.rows
    varies = np.diag(system) > 1e-12 * np.diag(moments.gram)
    scale = _inverse(np.sqrt(np.where(varies, variance, 0)))[:, None]
    system *= scale
    system *= scale.T
    return scale * _solve(system, scale * cross, ridge)


def _fit_primal(
    problem: Problem,
    features: FeatureMap,
    penalty: np.ndarray | None,
    summed: Callable[[np.ndarray | None], Moments] | None = None,
) -> Regression:
    folds, ridge = problem.folds(), problem.ridge
    summed = summed or partial(Moments.of, problem.x, problem.targets, features)
    if ridge is None:
        held_out = [summed(fold) for fold in folds]
        rest = np.delete(np.arange(len(problem.x)), np.concatenate(folds))
        total = sum(held_out, summed(rest))
        trace = total.rows * float(len(total.gram) if penalty is None else _spread(penalty))
        ridge = problem.best_ridge(
            trace,
            [
                _primal_errors(total - moments, moments, penalty, problem.targets[fold])
                for moments, fold in zip(held_out, folds, strict=True)
            ],
        )
    else:
        total = summed(None)
    weights = _solve_primal(total, penalty, ridge)
    offset = total.feature_sum @ weights / total.rows
    cross, covariance = total.cross.T @ weights, total.squares(weights, offset)
    return Regression(features, weights, offset, cross / total.rows, covariance / total.rows, ridge)


def _primal_errors(
    fit: Moments, fold: Moments, penalty: np.ndarray | None, targets: np.ndarray
) -> Errors:
    def errors(ridge: float) -> np.ndarray:
        weights = _solve_primal(fit, penalty, ridge)
        offset = (fit.feature_sum @ weights - fit.target_sum) / fit.rows
        agreement = np.sum(fold.cross * weights, axis=0) - fold.target_sum * offset
        return np.sum(targets**2, axis=0) - 2 * agreement + np.diag(fold.squares(weights, offset))

    return errors


def _solve_dual(problem: Problem, gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Dual weights, fitted values and ridge, from the centred kernel matrix."""
    ridge = problem.ridge
    if ridge is None:
        ridge = _dual_ridge(problem, gram)
    # Centring leaves the constant vector null. Lifting it changes nothing for centred targets.
    lift = 0.0 if ridge else np.trace(gram) / gram.size
    dual = _solve((gram + lift).T, problem.targets, ridge)
    dual -= dual.mean(0)
    return dual, gram @ dual, ridge


def _dual_ridge(problem: Problem, gram: np.ndarray) -> float:
    trace, rough = float(np.trace(gram)), None
    if len(gram) >= LANCZOS_ROWS and 0 < trace < np.inf:
        rough = np.multiply(gram, 1 / trace, out=np.empty(gram.shape, np.float32))
    folds = [_dual_errors(gram, rough, problem.targets, fold) for fold in problem.folds()]
    return problem.best_ridge(trace, folds)


def _dual_errors(
    gram: np.ndarray, rough: np.ndarray | None, targets: np.ndarray, fold: np.ndarray
) -> Errors:
    """By Lanczos on `rough`, which is `gram` over its trace, as far as that goes; then by Cholesky.

    Vectors span all rows and are zero on the fold, so that neither matrix need be copied.
    """
    rest, trace = np.ones(len(gram), dtype=bool), np.trace(gram)
    rest[fold] = False
    mean = targets[rest].mean(0)

    def centred(vectors: np.ndarray) -> np.ndarray:
        return (vectors - (vectors @ rest / rest.sum())[:, None]) * rest

    def times(vectors: np.ndarray) -> np.ndarray:
        assert rough is not None
        return trace * centred(centred(vectors).astype(np.float32) @ rough)

    right, across = centred(targets.T), gram[fold]
    across += across.sum(0) / rest.sum()  # less the rest's mean, as gram's columns sum to zero
    lanczos = Lanczos(times, right, int(LANCZOS_SHARE * len(gram)))
    system = cache(lambda: _centre(gram[np.ix_(rest, rest)]))

    def errors(ridge: float) -> np.ndarray:
        quick = rough is not None and ridge > LANCZOS_RIDGE * trace
        dual = lanczos.solve(ridge) if quick else None
        if dual is None:
            dual = np.zeros_like(right)
            dual[:, rest] = _solve(system().copy().T, right[:, rest].T, ridge).T
        return np.sum((across @ centred(dual).T + mean - targets[fold]) ** 2, axis=0)

    return errors


def _from_fitted(
    problem: Problem,
    features: FeatureMap,
    weights: np.ndarray,
    offset: np.ndarray,
    fitted: np.ndarray,
    ridge: float,
) -> Fit:
    cross, covariance = problem.targets.T @ fitted / len(fitted), fitted.T @ fitted / len(fitted)
    return Regression(features, weights, offset, cross, covariance, ridge), fitted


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
