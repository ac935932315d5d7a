"""What VAE reprogramming keeps frozen: a classifier and a VAE of the source table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.files import PathLike
from fairrep.core.messages import require_columns
from fairrep.core.networks import Adam, BatchedMLP, batch_rows, generators, one_cycle
from fairrep.core.store import load_tree, save_tree
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.critics import balanced_loss
from fairrep.synthesis.rows import RowHead
from fairrep.synthesis.runs import Schedule

HIDDEN = 96
LATENT = 16
RANK_SD = 0.15
KL_WEIGHT = 0.3  # low enough that rows come back as they went in
CLASSIFIER = Schedule(steps=300, rate=0.003)


class Source(nn.Module):
    def __init__(self, table: pd.DataFrame, label: str, seed: int = 0) -> None:
        """Untrained networks for `table`; see `train_source` and `load_source`."""
        super().__init__()
        require_columns(table, label)
        self.codec = Codec.fit(table.drop(columns=label))
        self.labels = Column.fit(table[label], categorical=True)
        members, width = generators([seed]), self.codec.width
        self.encoder = BatchedMLP([width, HIDDEN, 2 * LATENT], members)
        self.decoder = BatchedMLP([LATENT, HIDDEN, width], members)
        self.classifier = new_classifier(width, self.labels.width, members)


def train_source(table: pd.DataFrame, label: str, steps: int, seed: int = 0) -> Source:
    source = Source(table, label, seed)
    source.classifier = train_classifiers(
        source.codec.encode(table), source.labels.encode(table[label], None), [seed], CLASSIFIER
    )
    head, (random,) = RowHead(source.codec), generators([seed])
    real = torch.from_numpy(source.codec.encode(table, np.random.default_rng(seed)))
    optimiser = Adam([*source.encoder.parameters(), *source.decoder.parameters()], 0.01)
    for step, rows in enumerate(batch_rows([len(real)], 256, steps, [random])):
        latent, divergence = sample_latent(source.encoder(real[rows]), random)
        loss = head.error(source.decoder(latent), real[rows], RANK_SD) + KL_WEIGHT * divergence
        optimiser.minimise(loss, one_cycle((step + 0.5) / steps))
    return source.requires_grad_(False)


def sample_latent(
    encoded: torch.Tensor, random: torch.Generator
) -> tuple[torch.Tensor, torch.Tensor]:
    """A draw from an encoder's normal distribution, and its divergence from the prior."""
    mean, log_variance = encoded.chunk(2, 2)
    spread = (log_variance.clamp(-12, 4) / 2).exp()
    divergence = (mean.square() + spread.square() - 2 * spread.log() - 1).sum(2).mean(1) / 2
    return mean + spread * torch.randn(mean.shape[1:], generator=random), divergence


def new_classifier(width: int, classes: int, members: Sequence[torch.Generator]) -> BatchedMLP:
    return BatchedMLP([width, 64, classes], members)


def train_classifiers(
    x: np.ndarray, one_hot: np.ndarray, seeds: Sequence[int], schedule: Schedule
) -> BatchedMLP:
    """A classifier per seed, with all classes weighted alike."""
    inputs, labels = torch.from_numpy(x), torch.from_numpy(one_hot).float()
    members, shares = generators(seeds), labels.mean(0)
    network = new_classifier(x.shape[1], len(shares), members)
    optimiser = Adam(network.parameters(), schedule.rate, weight_decay=0.1)
    order = batch_rows([len(x)] * len(seeds), schedule.batch_size, schedule.steps, members)
    for step, rows in enumerate(order):
        loss = balanced_loss(network(inputs[rows]), labels[rows], shares)
        optimiser.minimise(loss, schedule.rate_factor(step))
    return network


def save_source(path: PathLike, source: Source) -> None:
    save_tree(path, {name: value.numpy() for name, value in source.state_dict().items()})


def load_source(path: PathLike, table: pd.DataFrame, label: str) -> Source:
    """`table` is the one that it was trained on, from which its codec is made again."""
    source = Source(table, label)
    source.load_state_dict({name: torch.tensor(value) for name, value in load_tree(path).items()})
    return source.requires_grad_(False)
