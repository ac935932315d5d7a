"""Which source column carries which target column: numbers by rank, categories by name or size."""

from collections.abc import Mapping

import numpy as np

from fairrep.core.messages import unknown
from fairrep.synthesis.codec import Codec, Column


def reading_matrix(source: Codec, target: Codec, carriers: Mapping[str, str]) -> np.ndarray:
    """A 0/1 matrix from encoded source rows to `target.only(carriers)`'s encoding."""
    for kind, names, codec in [("target", carriers, target), ("source", carriers.values(), source)]:
        for name in set(names) - set(codec.names):
            raise ValueError(unknown(f"{kind} input column", name, codec.names))
    if not carriers or len(set(carriers.values())) < len(carriers):
        raise ValueError("at least one column must be carried, each by a source column of its own")
    carried = target.only(carriers)
    matrix = np.zeros((source.width, carried.width), dtype=np.float32)
    for name, carrier in carriers.items():
        block = reading_block(source.columns[carrier], carried.columns[name])
        matrix[source.slices[carrier], carried.slices[name]] = block
    return matrix


def reading_block(carrier: Column, carried: Column) -> np.ndarray:
    """The same for one column."""
    if carrier.numeric != carried.numeric or carrier.width < carried.width:
        kinds = [
            "numbers" if one.numeric else f"{one.width} categories" for one in (carrier, carried)
        ]
        raise ValueError(
            f"source column {carrier.name!r} has {kinds[0]} and cannot carry "
            f"{carried.name!r}, which has {kinds[1]}"
        )
    if carrier.numeric:
        return np.ones((1, 1))
    reads_as = carried.positions(carrier.values)
    by_size = np.argsort(-carried.shares, kind="stable")
    unmatched = [position for position in by_size if position not in reads_as]
    for position in np.argsort(-carrier.shares, kind="stable"):
        if reads_as[position] < 0:  # spare source categories read as the commonest one
            reads_as[position] = unmatched.pop(0) if unmatched else by_size[0]
    return np.eye(carried.width)[reads_as]
