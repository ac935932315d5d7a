"""A network method's sweep: all splits and penalties of a setting train side by side."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np
import torch

from fairrep.core.devices import pick_device
from fairrep.core.networks import generators
from fairrep.core.splits import Rows
from fairrep.encoders.sweep import Embedding, Grid, Splits, settings_of
from fairrep.encoders.training import Examples, Model, Options, embed, train

CHUNK_VALUES = 1_500_000  # inputs in one batch; beyond this, side by side gains nothing


def sweep_networks(model_type: type[Model], splits: Splits, grid: Grid) -> Iterator[Embedding]:
    pool, spans = _pooled(splits)
    penalties = [setting["penalty"] for setting in settings_of({"penalty": grid["penalty"]})]
    for shared in settings_of({name: grid[name] for name in grid if name != "penalty"}):
        options = Options(**shared)
        for runs in _side_by_side(splits, penalties, options):
            numbers, weights = zip(*runs, strict=True)
            model = model_type(pool, options, generators(splits[n].seed for n in numbers))
            model.to(pick_device(options.device))
            train(model, pool, [spans[n]["train"] for n in numbers], weights)
            embedded = {
                part: embed(model, pool, [spans[n].get(part, range(0)) for n in numbers])
                for part in sorted({part for n in numbers for part in spans[n]})
            }
            for member, (number, penalty) in enumerate(zip(numbers, weights, strict=True)):
                parts = {part: embedded[part][member].numpy() for part in spans[number]}
                yield Embedding(number, {**shared, "penalty": penalty}, parts)


def _side_by_side(
    splits: Splits, penalties: list[float], options: Options
) -> Iterator[list[tuple[int, float]]]:
    """Groups of (split, penalty) that share a batch size and are worth training together."""
    by_batch = defaultdict(list)
    for (number, split), penalty in itertools.product(splits.items(), penalties):
        by_batch[min(options.batch_size, len(split.train.x))].append((number, penalty))
    for batch_size, runs in by_batch.items():
        values = len(runs) * batch_size * splits[runs[0][0]].train.x.shape[1]
        size = (
            math.ceil(len(runs) / math.ceil(values / CHUNK_VALUES))
            if options.network == "mlp"
            else 1
        )
        yield from (runs[start : start + size] for start in range(0, len(runs), size))


def _pooled(splits: Splits) -> tuple[Examples, dict[int, dict[str, range]]]:
    """All rows in one pool, and where each part of each split lies in it."""
    every = [rows for split in splits.values() for rows in split.parts.values()]
    width = max(rows.x.shape[1] for rows in every)
    p = max(split.y_classes["train"].classes for split in splits.values())
    q = max(split.s_classes["train"].classes for split in splits.values())
    pieces: list[Examples] = []
    placed: dict[Hashable, range] = {}
    spans: dict[int, dict[str, range]] = {number: {} for number in splits}
    for number, split in splits.items():
        for name, rows in split.parts.items():
            key = id(split.train.x), rows.identity
            if key not in placed:
                start = sum(len(piece.x) for piece in pieces)
                placed[key] = range(start, start + len(rows.x))
                y = torch.eye(p)[split.y_classes[name].values]
                s = torch.eye(q)[split.s_classes[name].values]
                pieces.append(Examples(_scaled(rows, split.train, width), y, s))
            spans[number][name] = placed[key]
    return Examples(*map(torch.cat, zip(*pieces, strict=True))), spans


def _scaled(rows: Rows, train: Rows, width: int) -> torch.Tensor:
    """Centred, at unit spread overall, and padded: a split may lack a rare category's column."""
    if rows.x.dtype == np.uint8:  # images stay bytes until they are in a batch
        return torch.from_numpy(rows.x)
    x = (rows.x - train.x.mean(0)) / np.sqrt(train.x.var(0).mean())
    return torch.from_numpy(np.pad(x, [(0, 0), (0, width - x.shape[1])])).float()
