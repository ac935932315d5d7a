"""LEACE (Belrose et al., 2023), the least change to x that leaves no covariance with s."""

from collections.abc import Hashable, Iterator
from unittest.mock import patch

import numpy as np
import torch
from torch.nn.functional import one_hot

from fairrep.core.labels import Attribute
from fairrep.core.splits import Split
from fairrep.encoders.sweep import Embedding, Grid, Splits

# concept-erasure 0.2.4 compiles two helpers with TorchScript, which torch no longer has.
with patch.object(torch.jit, "script", lambda function: function, create=True):
    from concept_erasure import LeaceEraser


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    erased: dict[Hashable, dict[str, np.ndarray]] = {}  # no seed enters
    for number, split in splits.items():
        if split.identity not in erased:
            erased[split.identity] = _erased(split)
        yield Embedding(number, {}, erased[split.identity])


def _erased(split: Split) -> dict[str, np.ndarray]:
    x = {name: torch.from_numpy(rows.x).double() for name, rows in split.parts.items()}
    s = torch.column_stack([_columns(attribute) for attribute in split.train.s])
    # The default tolerance leaves weak correlations, such as those of rare classes, in place.
    eraser = LeaceEraser.fit(x["train"], s, svd_tol=1e-8)
    return {name: eraser(rows).float().numpy() for name, rows in x.items()}


def _columns(attribute: Attribute) -> torch.Tensor:
    values = torch.from_numpy(attribute.values)
    return (one_hot(values) if attribute.classes else values).double()
