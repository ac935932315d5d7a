"""The attackers that are not networks. Each learns from a task and scores its held-out rows."""

from collections.abc import Callable

import lightgbm
import numpy as np
from scipy import linalg
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import ExtraTreeClassifier

from fairrep.core.folds import row_codes
from fairrep.core.labels import Attribute

# (rows, labels, rows to score, seed) to (rows, classes) probabilities
Model = Callable[[np.ndarray, Attribute, np.ndarray, int], np.ndarray]

MOST_ROUNDS, FEWEST_ROUNDS, BOOSTED_TREES = 50, 4, 150  # boosting grows a tree per class and round
FOREST_TREES = 40
MOST_LEAF_VALUES = 2 * 10**7  # a fully grown tree holds rows × classes
NEIGHBOURS = 15
TREE_SEARCH_COLUMNS, MOST_SEARCHED_ROWS = 8, 20_000  # wider rows are compared with every row
QUADRATIC_WORK = 2 * 10**10


def lookup(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """The groups' shares among the rows that have exactly the same value."""
    known, asked = np.split(row_codes(np.vstack([z, new])), [len(z)])
    values, asked = np.unique(asked, return_inverse=True)
    place = np.searchsorted(values, known).clip(max=len(values) - 1)
    matches = values[place] == known
    counts = np.tile(_shares(s), (len(values), 1))
    np.add.at(counts, (place[matches], s.values[matches]), 1)
    return (counts / counts.sum(1, keepdims=True))[asked]


def trees(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """Boosted trees. For a quantity, its (rows, 1) values."""
    many, large = s.classes > 2, len(z) > 2000
    options = {
        "objective": "multiclass" if many else "binary" if s.classes else "regression",
        "num_class": s.classes if many else 1,
        "learning_rate": 0.3 if many else 0.15,
        "num_leaves": 31 if large else 8,
        "max_bin": 255 if large else 32,
        "min_data_in_leaf": int(np.clip(len(z) // 20, 2, 20)),
        "lambda_l2": 1.0,
        "force_col_wise": True,
        "num_threads": 1,
        "seed": seed % 2**31,
        "verbose": -1,
    }
    z, new = _standardised(z, new)
    rounds = max(FEWEST_ROUNDS, BOOSTED_TREES // s.classes) if many else MOST_ROUNDS
    booster = lightgbm.train(options, lightgbm.Dataset(z, s.values), rounds)
    output = np.reshape(booster.predict(new, num_threads=1), (len(new), -1))
    return np.hstack([1 - output, output]) if s.classes == 2 else output


def forest(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """Fully grown randomised trees, one at a time, as with many classes each is large."""
    z, new = (np.asarray(one, dtype=np.float32) for one in _standardised(z, new))
    z, random = np.asfortranarray(z), np.random.default_rng(seed)
    votes = np.zeros((len(new), s.classes))
    for _ in range(FOREST_TREES):
        rows = _at_most(MOST_LEAF_VALUES // s.classes, len(z), random)
        tree = ExtraTreeClassifier(random_state=random.integers(2**31))
        tree.fit(z[rows], s.values[rows])
        votes[:, tree.classes_] += tree.predict_proba(new)
    return votes / FOREST_TREES


def neighbours(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """The nearest rows vote, the nearer with more weight."""
    (z, new), random = _standardised(z, new), np.random.default_rng(seed)
    narrow = z.shape[1] <= TREE_SEARCH_COLUMNS
    rows = _at_most(len(z) if narrow else MOST_SEARCHED_ROWS, len(z), random)
    if narrow:  # a search tree cannot divide equal rows
        z = z + 1e-9 * random.standard_normal(z.shape)
    count = min(NEIGHBOURS, len(z))
    search = NearestNeighbors(n_neighbors=count, algorithm="kd_tree" if narrow else "brute")
    nearest = search.fit(z[rows]).kneighbors(new, return_distance=False)
    votes = np.zeros((len(new), s.classes))
    for rank, labels in enumerate(s.values[rows][nearest].T):
        votes[np.arange(len(new)), labels] += (1 + rank) ** -0.5
    return votes / votes.sum(1, keepdims=True)


def quadratic(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """A normal distribution per class. A small class borrows the covariance of all."""
    z, new = _standardised(z, new)
    most = int(np.clip((QUADRATIC_WORK / (s.classes * len(new))) ** 0.5, 2, 256))
    if z.shape[1] > most:  # the leading directions, from a sample that is quick to decompose
        sample = z[_at_most(1000, len(z), np.random.default_rng(seed))]
        directions = linalg.svd(sample, full_matrices=False)[2][:most].T
        z, new = z @ directions, new @ directions
    width = z.shape[1]
    overall = z.T @ z / len(z) + 1e-4 * np.eye(width)
    scores = np.full((len(new), s.classes), -np.inf)
    for label in np.unique(s.values):
        own = z[s.values == label].astype(np.float64)
        centred = own - own.mean(0)
        covariance = (centred.T @ centred + (width + 1) * overall) / (len(own) + width + 1)
        whiten = linalg.inv(linalg.cholesky(covariance + 1e-6 * np.eye(width)))
        distances = np.square((new - own.mean(0)) @ whiten).sum(1)
        scores[:, label] = np.log(len(own)) + np.log(np.diag(whiten)).sum() - distances / 2
    return softmax(scores, axis=1)


MODELS: dict[str, Model] = {
    "trees": trees,
    "lookup": lookup,
    "forest": forest,
    "neighbours": neighbours,
    "quadratic": quadratic,
}


def _shares(s: Attribute) -> np.ndarray:
    return np.bincount(s.values, minlength=s.classes) / len(s.values)


def _standardised(z: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """So that shrinking z hides nothing."""
    mean, spread = z.mean(0, dtype=np.float64), z.std(0, dtype=np.float64)
    spread[np.ptp(z, axis=0) == 0] = np.inf
    return (z - mean) / spread, (new - mean) / spread


def _at_most(most: int, count: int, random: np.random.Generator) -> np.ndarray | slice:
    return slice(None) if count <= most else random.permutation(count)[:most]
