"""No privacy: the features as they are."""

from collections.abc import Iterator

from fairrep.encoders.sweep import Embedding, Grid, Splits


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for number, split in splits.items():
        yield Embedding(number, {}, {name: rows.x for name, rows in split.parts.items()})
