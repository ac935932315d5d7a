"""Equal rows as one cell, with counts of its classes. Binned inputs and levels repeat a lot."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairrep.core.folds import row_codes
from fairrep.core.labels import Attribute


@dataclass(frozen=True)
class Cells:
    z: np.ndarray  # the distinct rows
    of_row: np.ndarray  # each row's cell
    sizes: np.ndarray

    @classmethod
    def of(cls, z: np.ndarray) -> Cells:
        """The cells of a single column are in its order."""
        codes = row_codes(z)
        sizes = np.bincount(codes)
        example = np.empty_like(sizes)
        example[codes] = np.arange(len(z))
        return cls(z[example], codes, sizes)

    def shares(self, s: Attribute) -> sparse.csr_array:
        """(cells, classes): each class's share of each cell."""
        shape = len(self.z), s.classes
        shares = sparse.csr_array((np.ones(len(s.values)), (self.of_row, s.values)), shape)
        shares.data /= self.sizes.repeat(np.diff(shares.indptr))
        return shares


def votes(voters: np.ndarray, weights: np.ndarray, shares: sparse.csr_array) -> np.ndarray:
    """(rows, classes): per row, the weighted mean of its few `voters`' rows of `shares`."""
    weights = weights / weights.sum(1, keepdims=True)
    starts = np.arange(0, voters.size + 1, voters.shape[1])
    ballots = sparse.csr_array(
        (weights.ravel(), voters.ravel(), starts), (len(voters), shares.shape[0])
    )
    return (ballots @ shares).astype(np.float32).toarray()
