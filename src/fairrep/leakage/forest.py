"""The attacker made of fully grown randomised trees."""

from typing import Any

import numpy as np
from numpy.random import RandomState
from scipy import sparse
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from fairrep.core.labels import Attribute
from fairrep.leakage.cells import Cells, votes
from fairrep.leakage.scaling import standardised

TREES, HALVED_TREES = 40, 20  # a tree on two halves has larger leaves, and so less noise
FEW_CLASSES, MOST_LEAF_VALUES = 10, 10**5  # a tree holds a value per class in every node


def forest(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """Every tree learns from every row: samples of them would be quicker, but miss fine leaks."""
    known, asked = Cells.of(z), Cells.of(new)
    shares = known.shares(s)
    if z.shape[1] == 1:
        return _on_a_line(known.z[:, 0], shares, asked.z[:, 0])[asked.of_row]
    _, z, new = standardised(z, known.z, asked.z, dtype=np.float32)
    random = RandomState(seed % 2**32)
    many = s.classes > FEW_CLASSES and s.classes * len(z) > MOST_LEAF_VALUES
    grow = _two_classes if s.classes == 2 else _by_halves if many else _by_classes
    with config_context(skip_parameter_validation=True):
        return grow(z, shares, known.sizes, new, random)[asked.of_row]


def _grown(z: np.ndarray, shares: np.ndarray, sizes: np.ndarray, random: RandomState) -> Any:
    """Regression on one class's shares makes the same cuts as classification, with fewer checks."""
    tree = ExtraTreeRegressor(max_features="sqrt", random_state=random)
    return tree.fit(z, shares, sizes, check_input=False).tree_


def _two_classes(
    z: np.ndarray, shares: sparse.csr_array, sizes: np.ndarray, new: np.ndarray, random: RandomState
) -> np.ndarray:
    columns, second = np.asfortranarray(z), shares.toarray()[:, 1]
    trees = (_grown(columns, second, sizes, random) for _ in range(TREES))
    mean = sum(tree.value.take(tree.apply(new)) for tree in trees) / TREES
    return np.column_stack([1 - mean, mean])


def _by_classes(
    z: np.ndarray, shares: sparse.csr_array, sizes: np.ndarray, new: np.ndarray, random: RandomState
) -> np.ndarray:
    pairs, total = shares.tocoo(), 0
    columns, counts = np.asfortranarray(z[pairs.row]), pairs.data * sizes[pairs.row]
    for _ in range(TREES):
        tree = ExtraTreeClassifier(random_state=random)
        tree.fit(columns, pairs.col, counts, check_input=False)
        total += tree.tree_.value[:, 0].take(tree.tree_.apply(new), axis=0)
    found = np.zeros((len(new), shares.shape[1]), np.float32)
    found[:, tree.classes_] = total / TREES
    return found


def _by_halves(
    z: np.ndarray, shares: sparse.csr_array, sizes: np.ndarray, new: np.ndarray, random: RandomState
) -> np.ndarray:
    """Each tree parts a random half of the classes from the rest. Its leaves count them all."""
    columns, found = np.asfortranarray(z), np.zeros((len(new), shares.shape[1]), np.float32)
    for _ in range(HALVED_TREES):
        tree = _grown(columns, shares @ (random.permutation(shares.shape[1]) % 2), sizes, random)
        own = tree.apply(z)
        weights = sizes / tree.weighted_n_node_samples[own] / HALVED_TREES
        members = sparse.csr_array((weights, (own, np.arange(len(z)))), (tree.node_count, len(z)))
        reached = (members @ shares)[tree.apply(new)].tocoo()
        found[reached.row, reached.col] += reached.data
    return found


def _on_a_line(values: np.ndarray, shares: sparse.csr_array, new: np.ndarray) -> np.ndarray:
    """What endless trees agree on: each cuts the gap between two values at a uniform place."""
    place = np.interp(new, values, np.arange(len(values)))
    below, beyond = np.divmod(place, 1)
    voters = np.column_stack([below, np.ceil(place)]).astype(int)
    return votes(voters, np.column_stack([1 - beyond, beyond]), shares)
