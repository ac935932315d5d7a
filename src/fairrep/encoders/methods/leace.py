"""LEACE (Belrose et al., 2023), the least change to x that leaves no covariance with s."""

from collections.abc import Iterator

import torch
from concept_erasure import LeaceEraser
from torch.nn.functional import one_hot

from fairrep.core.labels import Attribute
from fairrep.encoders.sweep import Embedding, Grid, Splits


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    for number, split in splits.items():
        x = {name: torch.from_numpy(rows.x).double() for name, rows in split.parts.items()}
        s = torch.column_stack([_columns(attribute) for attribute in split.train.s])
        # The default tolerance leaves weak correlations, such as those of rare classes, in place.
        eraser = LeaceEraser.fit(x["train"], s, svd_tol=1e-8)
        yield Embedding(number, {}, {name: eraser(rows).numpy() for name, rows in x.items()})


def _columns(attribute: Attribute) -> torch.Tensor:
    values = torch.from_numpy(attribute.values)
    return (one_hot(values) if attribute.classes else values).double()
