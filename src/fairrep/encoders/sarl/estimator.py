"""SARL as a scikit-learn transformer."""

import copy
import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fairrep.core.labels import Labels, centred_matrix, matrix_width
from fairrep.encoders.base import Encoder, NothingToKeepError
from fairrep.encoders.sarl.kernels import Kernel
from fairrep.encoders.sarl.path import Bounds, Point, SpectralPath
from fairrep.encoders.sarl.projection import Projection
from fairrep.encoders.sarl.regression import (
    Fit,
    Problem,
    fit_exact,
    fit_landmarks,
    fit_linear,
)

AUTO_EXACT_ROWS = 8192
AUTO_LANDMARKS = 2048
MAX_SYSTEM = 20_000  # the side of the largest matrix that is factorised: 3.2 GB a copy


class SARL(Encoder):
    """An embedding that is best for a linear predictor of y and worst for a linear adversary of s.

    It minimises (1 − lam)·J_y − lam·J_s, the two least-squares losses, in closed form. Only
    covariance with s is removed: check what other attackers find with `fairrep.audit`.

    Parameters
    ----------
    lam : from 0 (ignore s) to 1 (no covariance with s on the training rows).
    kernel : "linear", "poly" or "rbf". Only the linear one standardises the features.
    gamma, degree, coef0 : as in scikit-learn's SVC; `gamma=None` is 1 / n_features.
    ridge : a number, 0 as in the paper, or "auto" to choose it on held-out training rows.
    n_landmarks : a number, None for the exact kernel, or "auto": exact up to 8,192 rows.
    n_components : the largest size of the embedding; by default Theorem 3 decides.
    alpha_tol : the least J_s to allow. If given, it sets lam.
    random_state : seeds the landmarks and the rows held out for the ridge.

    Attributes
    ----------
    lam_, ridge_, n_components_ : the values in use.
    j_y_, j_s_ : the two losses on the training rows.
    bounds_ : their values at the ends of the path.
    """

    def __init__(
        self,
        lam: float = 1.0,
        kernel: str = "linear",
        *,
        gamma: float | str | None = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        ridge: float | str = "auto",
        n_landmarks: int | str | None = "auto",
        n_components: int | None = None,
        alpha_tol: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.ridge = ridge
        self.n_landmarks = n_landmarks
        self.n_components = n_components
        self.alpha_tol = alpha_tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None) -> Self:
        """`X` is (n, d); `y` and `sensitive_features` are (n,) or (n, k) labels or numbers."""
        self._fit(*self._read_training_rows(X, y, sensitive_features))
        return self

    def fit_transform_basis(self, X: Any, y: Any, *, sensitive_features: Any = None) -> np.ndarray:
        """`fit`, then `transform_basis` of the same rows, without computing a kernel twice."""
        fitted = self._fit(*self._read_training_rows(X, y, sensitive_features))
        return self.transform_basis(X) if fitted is None else fitted @ self.path_.mixing

    def _fit(self, x: np.ndarray, targets: Labels, sensitive: Labels) -> np.ndarray | None:
        matrix, p = centred_matrix(targets + sensitive), matrix_width(targets)
        variances = np.einsum("ij,ij->j", matrix, matrix) / len(x)
        totals = np.where(np.arange(len(variances)) < p, variances[:p].sum(), variances[p:].sum())
        ridge = None if self.ridge == "auto" else float(self.ridge)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.regression_, fitted = self._regress(Problem(x, matrix, 1 / totals, ridge, seed))
        self.ridge_ = self.regression_.ridge
        self.path_ = SpectralPath.of(self.regression_, variances, p, self.n_components)
        if self.alpha_tol is None:
            self._move_to(self.path_.at(self.lam))
        else:
            self._move_to(self.path_.within_budget(self.alpha_tol))
        return fitted

    def transform(self, X: Any) -> np.ndarray:
        """(n, d) features to the (n, n_components_) embedding."""
        x = self._read_new_rows(X)
        return self.projection()(x)

    def transform_basis(self, X: Any) -> np.ndarray:
        """The basis of the whole path: times `at(lam).directions_`, it is that embedding."""
        x = self._read_new_rows(X)
        return Projection.of(self.regression_, self.path_.mixing)(x)

    def projection(self) -> Projection:
        """All that `transform` needs, for a matrix of features."""
        return Projection.of(self.regression_, self.path_.mixing @ self.directions_)

    def at(self, lam: float) -> Self:
        """Another fitted encoder on the same path, without a refit."""
        check_is_fitted(self)
        other = copy.copy(self)
        other.lam, other.alpha_tol = lam, None
        other._check_parameters()
        return other._move_to(self.path_.at(lam))

    @property
    def bounds_(self) -> Bounds:
        return self.path_.bounds

    def _check_parameters(self) -> None:
        rules = {
            "lam": (_at_least(self.lam, 0) and self.lam <= 1, "a number from 0 to 1"),
            "kernel": (self.kernel in ("linear", "poly", "rbf"), "'linear', 'poly' or 'rbf'"),
            "gamma": (
                self.gamma in ("scale", "auto", None) or (_at_least(self.gamma, 0) and self.gamma),
                "a positive number, 'scale', 'auto' or None",
            ),
            "degree": (_at_least(self.degree, 1, Integral), "a whole number from 1"),
            "coef0": (_at_least(self.coef0, 0), "a number from 0"),
            "ridge": (
                self.ridge == "auto" or _at_least(self.ridge, 0),
                "a number from 0, or 'auto'",
            ),
            "n_landmarks": (
                self.n_landmarks in ("auto", None) or _at_least(self.n_landmarks, 2, Integral),
                "a whole number from 2, 'auto' or None",
            ),
            "n_components": (
                self.n_components is None or _at_least(self.n_components, 1, Integral),
                "a whole number from 1, or None",
            ),
            "alpha_tol": (
                self.alpha_tol is None or _at_least(self.alpha_tol, 0),
                "a number from 0, or None",
            ),
        }
        for name, (valid, wanted) in rules.items():
            if not valid:
                raise ValueError(
                    f"The {name!r} parameter of SARL must be {wanted}, not {getattr(self, name)!r}"
                )

    def _holds_rows(self) -> bool:
        return self.regression_.features.landmarks is not None

    def _move_to(self, point: Point) -> Self:
        if not point.directions.shape[1]:
            cause = (
                "all that the features tell about the target they also tell about the sensitive "
                "attribute, as when the target is a function of it. Lower lam or alpha_tol"
                if self.path_.at(0.0).directions.shape[1]
                else "the features are constant or tell nothing about the target"
            )
            raise NothingToKeepError(f"nothing useful can be kept at lam={point.lam:.4g}: {cause}.")
        self.lam_, self.directions_ = point.lam, point.directions
        self.j_y_, self.j_s_ = point.j_y, point.j_s
        self.n_components_ = point.directions.shape[1]
        return self

    def _regress(self, problem: Problem) -> Fit:
        rows, columns = problem.x.shape
        if self.kernel == "linear":
            _require_size(
                min(rows, columns), "columns and as many rows", "reduce the columns first"
            )
            return fit_linear(problem)
        landmarks = self.n_landmarks
        if isinstance(landmarks, str):
            landmarks = None if rows <= AUTO_EXACT_ROWS else AUTO_LANDMARKS
        advice = f"use n_landmarks={AUTO_LANDMARKS}"
        if landmarks is None or landmarks >= rows:
            _require_size(rows, "rows in an exact kernel", advice)
            return fit_exact(problem, self._kernel(problem.x))
        _require_size(landmarks, "landmarks", advice)
        return fit_landmarks(problem, self._kernel(problem.x), landmarks)

    def _kernel(self, x: np.ndarray) -> Kernel:
        gamma = self.gamma
        if gamma is None or isinstance(gamma, str):
            sample = x[:: max(1, len(x) // 50_000)]
            spread = float(sample.var(dtype=np.float64)) if gamma == "scale" else 1.0
            gamma = 1 / (x.shape[1] * (spread or 1.0))
        return Kernel(self.kernel, float(gamma), int(self.degree), float(self.coef0))


def _at_least(value: Any, least: float, kind: Any = Real) -> bool:
    return isinstance(value, kind) and least <= value < math.inf


def _require_size(size: int, what: str, advice: str) -> None:
    if size > MAX_SYSTEM:
        raise ValueError(f"{size:,} {what} are beyond the limit of {MAX_SYSTEM:,}; {advice}")
