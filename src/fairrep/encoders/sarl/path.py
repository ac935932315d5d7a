"""Theorem 3 for every λ, in the at most p + q directions that the regression spans."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize

from fairrep.encoders.sarl.regression import RANK_CUTOFF, Regression

NULL_CUTOFF = 1e-8  # singular values are amplified by up to RANK_CUTOFF^-½
LAM_TOLERANCE = 1e-13
MOST_STEPS = 500


@dataclass(frozen=True)
class Bounds:
    """The path's ends, which are Lemma 4's bounds when there is no ridge."""

    gamma_min: float
    gamma_max: float
    alpha_min: float
    alpha_max: float


@dataclass(frozen=True)
class Point:
    lam: float
    directions: np.ndarray  # (basis size, r), scaled so that each column of z has unit variance
    j_y: float  # least-squares losses on the training rows
    j_s: float


@dataclass(frozen=True)
class SpectralPath:
    """A basis b = predictions @ `mixing`, and its covariances with y, with s and with itself."""

    mixing: np.ndarray
    h_y: np.ndarray
    h_s: np.ndarray
    covariance: np.ndarray
    y_variance: float
    s_variance: float
    max_size: int | None

    @classmethod
    def of(
        cls, regression: Regression, variances: np.ndarray, p: int, max_size: int | None
    ) -> SpectralPath:
        """`variances` are those of the regression's targets, of which the first `p` are y's."""
        scale = variances[:, None] ** -0.5
        scaled = scale * regression.cross * scale.T
        values, vectors = np.linalg.eigh((scaled + scaled.T) / 2)
        kept = values > max(RANK_CUTOFF * values[-1], 1e-24)
        mixing = scale * vectors[:, kept] / np.sqrt(values[kept])
        # Measured, not taken from the eigenvalues: an inexact solve then cannot leak at λ = 1.
        h = regression.cross @ mixing
        covariance = mixing.T @ regression.covariance @ mixing
        totals = float(variances[:p].sum()), float(variances[p:].sum())
        return cls(mixing, h[:p], h[p:], covariance, *totals, max_size)

    def at(self, lam: float) -> Point:
        directions = self._limit() if 1 - lam < RANK_CUTOFF else self._negative(lam)
        directions = directions[:, : self.max_size]
        directions = directions / np.sqrt(np.sum(directions * (self.covariance @ directions), 0))
        # An eigenvector's sign is arbitrary. Fix it by y's last column, so that fits compare.
        directions = directions * np.where(self.h_y[-1] @ directions < 0, -1, 1)
        cross, p = np.vstack([self.h_y, self.h_s]) @ directions, len(self.h_y)
        explained = cross * np.linalg.solve(directions.T @ self.covariance @ directions, cross.T).T
        y_explained, s_explained = float(explained[:p].sum()), float(explained[p:].sum())
        return Point(lam, directions, self.y_variance - y_explained, self.s_variance - s_explained)

    @cached_property
    def bounds(self) -> Bounds:
        first, last = self.at(0.0), self.at(1.0)
        return Bounds(first.j_y, last.j_y, first.j_s, last.j_s)

    def within_budget(self, alpha_tol: float) -> Point:
        """The point at which J_s reaches `alpha_tol`. J_s can jump, so only a checked one."""
        if alpha_tol > self.bounds.alpha_max:
            raise ValueError(
                f"alpha_tol={alpha_tol} cannot be met: the adversary's loss runs from "
                f"{self.bounds.alpha_min:.6g} to {self.bounds.alpha_max:.6g} on these rows"
            )
        if alpha_tol <= self.bounds.alpha_min:
            return self.at(0.0)
        feasible = []

        def excess(lam: float) -> float:
            point = self.at(lam)
            if point.j_s >= alpha_tol:
                feasible.append(point)
            # Never zero, or the search would stop anywhere on a flat stretch.
            return point.j_s - alpha_tol or np.finfo(float).tiny

        optimize.brentq(excess, 0.0, 1.0, xtol=LAM_TOLERANCE, maxiter=MOST_STEPS, disp=False)
        return min(feasible, key=lambda point: point.lam)

    def _negative(self, lam: float) -> np.ndarray:
        values, vectors = np.linalg.eigh(
            lam * self.h_s.T @ self.h_s - (1 - lam) * self.h_y.T @ self.h_y
        )
        y_norm, s_norm = np.sum(self.h_y**2), np.sum(self.h_s**2)
        noise = RANK_CUTOFF * max((1 - lam) * y_norm, 1e-4 * (y_norm + s_norm))
        return vectors[:, values < -noise]

    def _limit(self) -> np.ndarray:
        """The most informative directions that have no covariance with s."""
        y_norm, s_norm = np.sum(self.h_y**2), np.sum(self.h_s**2)
        _, values, vectors = np.linalg.svd(self.h_s)
        null = vectors[np.sum(values > NULL_CUTOFF * np.sqrt(y_norm + s_norm)) :].T
        _, values, vectors = np.linalg.svd(self.h_y @ null, full_matrices=False)
        return null @ vectors[values**2 > RANK_CUTOFF * max(y_norm, 1e-4 * s_norm)].T
