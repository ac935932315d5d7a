"""LEACE, then a least-squares prediction of the target: as narrow as Linear-SARL's embedding."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairrep.core.labels import centred_matrix
from fairrep.encoders.methods import leace
from fairrep.encoders.sweep import Embedding, Grid, Splits

ERASED = 1e-5  # in float32, an erased direction keeps less than this share of the largest one


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for erased in leace.sweep(splits, grid):
        mean = erased.parts["train"].mean(0, dtype=np.float64)
        x, y = erased.parts["train"] - mean, centred_matrix(splits[erased.split].train.y)
        weights = np.linalg.lstsq(x, y, rcond=ERASED)[0]
        # One-hot columns sum to one, so their predictions span one direction fewer.
        _, sizes, directions = np.linalg.svd(x @ weights, full_matrices=False)
        head = weights @ directions[sizes >= ERASED * sizes[0]].T
        yield replace(erased, parts={name: (z - mean) @ head for name, z in erased.parts.items()})
