"""Levels that predict the target as well as they can while every group fills them alike.

A row goes to the level whose centre is nearest to p(x), the target's prediction, after a price
for each group that q(x) thinks the row is in. The prices minimise a convex function.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, sparse
from scipy.spatial.distance import cdist

from fairrep.leakage.groups import Groups

TEMPERATURE = 0.01  # of the softened argmax, as a share of the distance between centres
RIDGE = 10.0  # over the rows: few rows are no reason for a high price
TRUSTED_ROWS = 50  # a group this large counts its real rows and the model's estimate alike
# Equal error rates need lots to be drawn for some rows (Hardt et al., 2016). Left to the models'
# own noise, those would fall otherwise on new rows than out of fold.
DITHER = 0.025  # as a share of the squared distance between centres
EVIDENCE = 2.5  # standard errors by which q must tell the groups along a direction
LLOYD_STEPS, CORRECTIONS, SOLVER_STEPS = 3, 6, 60
TOLERANCE = 5e-4  # on a level's share
RAREST_LEVEL = 0.08  # of an equal share; a rarer level could be one group's alone


@dataclass(frozen=True)
class Rule:
    centres: np.ndarray  # (levels, width of p)
    prices: np.ndarray  # (levels, width of q)
    dither: float = 0.0

    def __call__(self, p: np.ndarray, q: np.ndarray) -> np.ndarray:
        scores = _closeness(self.centres, p.T) - self.prices @ q.T
        if self.dither:
            scores += self.dither * _draws(q, len(self.centres))
        return scores.argmax(0)

    def weakened(self, balance: float) -> Rule:
        return replace(self, prices=balance * self.prices, dither=balance * self.dither)


class Balancer:
    """Holds out-of-fold predictions, with rows along the last axis, where NumPy is fastest."""

    def __init__(self, p: np.ndarray, q: np.ndarray, cells: Groups) -> None:
        self.p, rows = np.ascontiguousarray(p.T), len(p)
        self.q, self.dithers = q, cells.given.classes > 1
        members = _members(cells.cells, len(cells.cell_strata))
        counts = members.sum(1)
        same = cells.cell_strata[:, None] == cells.cell_strata
        modelled, real = (_contrast(totals, same, counts) for totals in (q.sum(0), counts))
        weights = modelled @ q.T
        variances, directions = np.linalg.eigh(weights @ weights.T / rows)
        weights = directions.T @ weights
        # Where q tells the real groups no better than chance, a price would only add noise.
        agreement = np.sum((members @ weights.T) * (real.T @ directions), axis=0)
        kept = (variances > 1e-9) & (agreement > EVIDENCE * np.sqrt(rows * np.abs(variances)))
        basis, trust = directions[:, kept].T, counts / (counts + TRUSTED_ROWS)
        self.weights, self.variances = weights[kept], variances[kept]
        self.contrast = basis @ modelled  # from q to `weights`
        self.real_weights = (members.T @ ((basis * trust) @ real).T).T
        self.real_weights += (basis * (1 - trust)) @ modelled @ q.T
        self.cells, self.real = members, real
        self.tolerance = TOLERANCE * np.sqrt(counts[counts > 0].min() / rows)

    def rule(self, centres: np.ndarray, *, movable: bool) -> Rule:
        """With `movable`, the centres follow their rows as in Lloyd's algorithm."""
        prices = np.zeros((len(centres), len(self.weights)))
        for _ in range(LLOYD_STEPS if movable else 0):
            closeness = self._scores(centres)
            prices = self._solve(centres, closeness, prices, 0.0)
            members = self._assigned(closeness, prices)
            sizes = members.sum(1)
            kept = sizes >= RAREST_LEVEL * sizes.mean()
            centres, prices = (members @ self.p.T)[kept] / sizes[kept, None], prices[kept]
        return Rule(
            centres, self._corrected(centres, prices) @ self.contrast, self._dither(centres)
        )

    def _corrected(self, centres: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """q is never calibrated, so aim off by what the real groups show. Keep only gains."""
        aim: np.ndarray | float = 0.0
        closeness = self._scores(centres)
        prices, step = self._solve(centres, closeness, prices, aim), 1.0
        miss = self._miss(centres, closeness, prices)
        for _ in range(CORRECTIONS):
            if np.abs(miss).max(initial=0) < 2 * self.tolerance:
                break
            tried = self._solve(centres, closeness, prices, aim - step * miss)
            new_miss = self._miss(centres, closeness, tried)
            if np.sum(new_miss**2) < 0.9 * np.sum(miss**2):
                aim, prices, miss = aim - step * miss, tried, new_miss
            else:
                step /= 2
        # Where the groups fill the levels evenly as it is, prices would only follow q's errors.
        return min(prices, 0 * prices, key=lambda one: self._unevenness(closeness, one))

    def _unevenness(self, closeness: np.ndarray, prices: np.ndarray) -> float:
        """Of the real groups alone."""
        table = self.cells @ self._assigned(closeness, prices).T
        return float(np.square(self.real @ table).sum())

    def _miss(self, centres: np.ndarray, closeness: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """(levels, directions): the real groups' imbalance, beyond what the ridge allows."""
        members = self._assigned(closeness, prices)
        return members @ self.real_weights.T / members.shape[1] - self._ridge(centres) * prices

    def _solve(
        self, centres: np.ndarray, closeness: np.ndarray, start: np.ndarray, aim: np.ndarray | float
    ) -> np.ndarray:
        """The prices at which the modelled imbalance is `aim`, but for the ridge."""
        if len(centres) < 2 or not start.size:
            return np.zeros_like(start)
        spacing, ridge = _spacing(centres), self._ridge(centres)
        temperature = TEMPERATURE * spacing
        # Single precision halves the time. The rows' rounding errors average out in the sums.
        closeness = ((closeness - closeness.max(0)) / temperature).astype(np.float32)
        weights = self.weights.astype(np.float32)
        scale = (self.variances / spacing + ridge) ** -0.5  # about equal curvature

        def dual(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            prices = scale * scaled.reshape(start.shape)
            scores = (-prices / temperature).astype(np.float32) @ weights
            scores += closeness
            peaks = scores.max(0)
            scores -= peaks
            np.exp(np.maximum(scores, -40, out=scores), out=scores)
            totals = scores.sum(0)
            scores /= totals
            value = temperature * np.mean(peaks + np.log(totals), dtype=np.float64)
            slope = aim + ridge * prices - scores @ weights.T / len(totals)
            return value + np.sum(prices * (aim + ridge * prices / 2)), (scale * slope).ravel()

        options = {"maxiter": SOLVER_STEPS, "gtol": self.tolerance * scale.min(), "ftol": 0}
        found = optimize.minimize(
            dual, (start / scale).ravel(), jac=True, method="L-BFGS-B", options=options
        )
        return scale * found.x.reshape(start.shape)

    def _ridge(self, centres: np.ndarray) -> float:
        return RIDGE / (self.p.shape[1] * _spacing(centres))

    def _dither(self, centres: np.ndarray) -> float:
        return DITHER * _spacing(centres) ** 2 if self.dithers else 0.0

    def _scores(self, centres: np.ndarray) -> np.ndarray:
        noise = self._dither(centres) * _draws(self.q, len(centres)) if self.dithers else 0
        return _closeness(centres, self.p) + noise

    def _assigned(self, closeness: np.ndarray, prices: np.ndarray) -> sparse.csr_array:
        return _members((closeness - prices @ self.weights).argmax(0), len(closeness))


def _contrast(totals: np.ndarray, same: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From a row's shares in the cells to its weight in each cell less that in the cell's stratum.

    Summed over a level's rows and divided by all rows, that is the level's share of the cell less
    its share of the stratum, scaled so that sampling noise is alike in all cells.
    """
    totals = np.maximum(totals, 1e-9)
    shares = np.diag(1 / totals) - same / (same @ totals)[:, None]
    return np.sqrt(counts * counts.sum())[:, None] * shares


def _closeness(centres: np.ndarray, p: np.ndarray) -> np.ndarray:
    """(levels, rows): minus half the squared distance, less what all levels share."""
    return centres @ p - np.square(centres).sum(1, keepdims=True) / 2


def _draws(q: np.ndarray, levels: int) -> np.ndarray:
    """(levels, rows) of Gumbel noise from q's late digits, so that a row always gets the same."""
    digits = 1e5 * (q @ np.sqrt(np.arange(1, q.shape[1] + 1)))
    uniform = np.outer(np.sqrt(np.arange(levels) + np.pi), digits) % 1
    return -np.log(-np.log(uniform.clip(1e-4, 1 - 1e-4)))


def _spacing(centres: np.ndarray) -> float:
    """The usual distance from a centre to the nearest other one."""
    if len(centres) < 2:
        return 1.0
    return max(float(np.median(np.sort(cdist(centres, centres))[:, 1])), 1e-9)


def _members(codes: np.ndarray, count: int) -> sparse.csr_array:
    rows = len(codes)
    return sparse.csc_array((np.ones(rows), codes, np.arange(rows + 1)), (count, rows)).tocsr()
