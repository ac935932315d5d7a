"""The attackers that are not networks. Each learns from a task and scores its held-out rows."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.special import softmax

from fairrep.core.folds import row_codes
from fairrep.core.labels import Attribute
from fairrep.leakage.boosting import trees
from fairrep.leakage.forest import forest
from fairrep.leakage.neighbours import neighbours
from fairrep.leakage.scaling import principal_axes, standardised

# (rows, labels, rows to score, seed) to (rows, classes) probabilities
Model = Callable[[np.ndarray, Attribute, np.ndarray, int], np.ndarray]

QUADRATIC_WORK = 2 * 10**10


def lookup(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """The groups' shares among the rows that have exactly the same value."""
    known, asked = np.split(row_codes(np.vstack([z, new])), [len(z)])
    values, asked = np.unique(asked, return_inverse=True)
    place = np.full(len(z) + len(new), -1)
    place[values] = np.arange(len(values))
    matches = place[known] >= 0
    counts = np.tile(np.bincount(s.values, minlength=s.classes) / len(z), (len(values), 1))
    np.add.at(counts, (place[known[matches]], s.values[matches]), 1)
    counts /= counts.sum(1, keepdims=True)
    return counts.astype(np.float32)[asked]


def quadratic(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """A normal distribution per class. A small class borrows the covariance of all."""
    z, new = standardised(z, new, dtype=np.float64)
    most = int(np.clip((QUADRATIC_WORK / (s.classes * len(new))) ** 0.5, 2, 256))
    if z.shape[1] > most:  # the leading directions, from a sample that is quick to decompose
        sample = z[np.random.default_rng(0).permutation(len(z))[:1000]]
        directions = principal_axes(sample)[1][:, -most:]
        z, new = z @ directions, new @ directions
    width = z.shape[1]
    overall = z.T @ z / len(z) + 1e-4 * np.eye(width)
    # In units of the overall spread, single precision is enough for the distances.
    whiten = linalg.inv(linalg.cholesky(overall))
    z, floor = z @ whiten, (1e-6 * whiten.T) @ whiten
    asked = np.vstack([(new @ whiten).T, np.ones(len(new))]).astype(np.float32, order="C")
    scores = np.full((s.classes, len(new)), -np.inf)
    room = np.empty((width, len(new)), np.float32)
    for label in np.unique(s.values):
        own = z[s.values == label]
        centred = own - own.mean(0)
        covariance = (centred.T @ centred + (width + 1) * np.eye(width)) / (len(own) + width + 1)
        root = linalg.lapack.dtrtri(np.linalg.cholesky(covariance + floor), lower=True)[0]
        np.matmul(np.column_stack([root, -root @ own.mean(0)]).astype(np.float32), asked, out=room)
        scores[label] = np.log(len(own)) + np.log(np.diag(root)).sum()
        scores[label] -= np.einsum("ij,ij->j", room, room) / 2
    return softmax(scores, axis=0).T


MODELS: dict[str, Model] = {
    "trees": trees,
    "lookup": lookup,
    "forest": forest,
    "neighbours": neighbours,
    "quadratic": quadratic,
}
