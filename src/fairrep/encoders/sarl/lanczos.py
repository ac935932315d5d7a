"""Ridge solutions for many ridges from a few products with the matrix, and no factorisation."""

from collections.abc import Callable

import numpy as np

TOLERANCE = 1e-3  # on each column's residual: enough to compare ridges, not to fit
RANK_CUTOFF = 1e-7


class Lanczos:
    """A growing orthonormal basis Q of B, KB, K²B…, which serves every ridge alike.

    Vectors are rows. `times` multiplies them by the symmetric K, and `right` is B.
    """

    def __init__(
        self, times: Callable[[np.ndarray], np.ndarray], right: np.ndarray, most_vectors: int
    ) -> None:
        self.times, self.right, self.most_vectors = times, right, most_vectors
        self.basis = self.images = right[:0]  # Q and KQ
        self.latest = right
        self.projected = np.zeros((0, 0))  # QᵀKQ, not made symmetric: the products are rounded

    def solve(self, ridge: float) -> np.ndarray | None:
        """(K + ridge·I)⁻¹B, or None if that takes more than the most vectors."""
        allowed = TOLERANCE * np.linalg.norm(self.right, axis=1)
        while True:
            system = self.projected + ridge * np.eye(len(self.basis))
            mixing = np.linalg.solve(system, self.basis @ self.right.T).T
            solution = mixing @ self.basis
            residual = self.right - mixing @ self.images - ridge * solution
            if np.all(np.linalg.norm(residual, axis=1) <= allowed):
                return solution
            if not self._grow():
                return None

    def _grow(self) -> bool:
        if len(self.basis) + len(self.latest) > self.most_vectors:
            return False
        new, size = self.latest, np.linalg.norm(self.latest)
        for _ in range(2):  # once leaves rounding errors of the size of what it took away
            new = new - (new @ self.basis.T) @ self.basis
        vectors, lengths, _ = np.linalg.svd(new.T, full_matrices=False)
        new = vectors.T[lengths > RANK_CUTOFF * size]
        if not len(new):
            return False
        self.latest = self.times(new)
        old_rows = [self.projected, self.basis @ self.latest.T]
        self.basis = np.vstack([self.basis, new])
        self.images = np.vstack([self.images, self.latest])
        self.projected = np.block([old_rows, [new @ self.images.T]])
        return True
