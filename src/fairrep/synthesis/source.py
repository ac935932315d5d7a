"""What VAE reprogramming keeps frozen: a classifier and a VAE of the source table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.files import PathLike
from fairrep.core.messages import require_columns
from fairrep.core.networks import BatchedMLP, generators, one_cycle
from fairrep.core.store import load_tree, save_tree
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.games import Batches
from fairrep.synthesis.passes import Learner, balanced_gradient, normal_noise, one_thread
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


@one_thread()
def train_source(table: pd.DataFrame, label: str, steps: int, seed: int = 0) -> Source:
    source = Source(table, label, seed)
    source.classifier = train_classifiers(
        source.codec.encode(table), source.labels.encode(table[label], None), [seed], CLASSIFIER
    )
    head, random = RowHead(source.codec), np.random.default_rng(seed)
    batches = Batches(source.codec.encode(table, random), [seed], 256, steps)
    encoder, decoder = Learner(source.encoder, 0.01), Learner(source.decoder, 0.01)
    for step in range(steps):
        real, scale = batches[step], one_cycle((step + 0.5) / steps)
        latent = Latent(encoder.forward(real), random)
        gradient = head.error_gradient(decoder.forward(latent.values), real, RANK_SD)
        encoder.learn(latent.back(decoder.backward(gradient), KL_WEIGHT), scale)
        decoder.learn(gradient, scale)
    return source.requires_grad_(False)


class Latent:
    """A draw from the normal distribution of an encoder's means and log-variances."""

    def __init__(self, encoded: np.ndarray, random: np.random.Generator) -> None:
        self.mean, log_variance = encoded[:LATENT], encoded[LATENT:]
        clipped = log_variance.clip(-12, 4)
        self.spread, self.free = np.exp(clipped / 2), clipped == log_variance
        self.offset = self.spread * normal_noise(LATENT, encoded, random)
        self.values = self.mean + self.offset

    def back(self, gradient: np.ndarray, weight: np.ndarray | float | None) -> np.ndarray:
        """To the encoder's outputs, adding `weight` times the mean divergence from the prior."""
        of_spread = gradient * self.offset
        if weight is not None:
            weight = weight / gradient.shape[2]
            gradient = gradient + weight * self.mean
            of_spread += weight * (self.spread**2 - 1)
        return np.concatenate([gradient, of_spread * self.free / 2])


def new_classifier(width: int, classes: int, members: Sequence[torch.Generator]) -> BatchedMLP:
    return BatchedMLP([width, 64, classes], members)


@one_thread()
def train_classifiers(
    x: np.ndarray, one_hot: np.ndarray, seeds: Sequence[int], schedule: Schedule
) -> BatchedMLP:
    """A classifier per seed, with all classes weighted alike."""
    width, shares = x.shape[1], one_hot.mean(0, dtype=np.float32)
    network = new_classifier(width, len(shares), generators(seeds))
    learner = Learner(network, schedule.rate, weight_decay=0.1)
    batches = Batches(np.hstack([x, one_hot]), seeds, schedule.batch_size, schedule.steps)
    for step in range(schedule.steps):
        batch = batches[step]
        gradient = balanced_gradient(learner.forward(batch[:width]), batch[width:], shares)
        learner.learn(gradient, schedule.rate_factor(step))
    return network


def save_source(path: PathLike, source: Source) -> None:
    save_tree(path, {name: value.numpy() for name, value in source.state_dict().items()})


def load_source(path: PathLike, table: pd.DataFrame, label: str) -> Source:
    """`table` is the one that it was trained on, from which its codec is made again."""
    source = Source(table, label)
    source.load_state_dict({name: torch.tensor(value) for name, value in load_tree(path).items()})
    return source.requires_grad_(False)
