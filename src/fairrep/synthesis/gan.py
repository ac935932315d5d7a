"""FairGAN (Xu et al., 2018), and its reprogramming for another population."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.messages import require_columns
from fairrep.core.networks import Adam, BatchedMLP, batch_rows, generators, one_cycle
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.critics import FairnessCritic, RealismCritic
from fairrep.synthesis.rows import RowHead
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.source import RANK_SD

NOISE = 32
HIDDEN = 128
AUTOENCODER_SHARE = 0.1  # its steps, for each of the game's


class Generator(nn.Module):
    """G(noise, s). With an `input_map` in front, only that map is trained."""

    def __init__(self, network: BatchedMLP, input_map: BatchedMLP | None = None) -> None:
        super().__init__()
        self.network, self.input_map = network.requires_grad_(input_map is None), input_map

    def forward(
        self, noise: torch.Tensor, s: torch.Tensor, member: int | None = None
    ) -> torch.Tensor:
        inputs = torch.cat([noise.expand(len(s), -1, -1), s], 2)
        if self.input_map is not None:
            inputs = inputs + self.input_map(inputs, member)
        return self.network(inputs, member)


@dataclass(frozen=True)
class FairGAN:
    """Trained generators, one per run."""

    generator: Generator
    codec: Codec  # of the generated columns: all but the protected one
    groups: Codec  # of the protected column
    shares: np.ndarray  # of the groups in the training rows
    columns: list[str]

    @torch.no_grad()
    def sample(self, rows: int, member: int = 0, seed: int = 0) -> pd.DataFrame:
        """A table with the training table's columns and types."""
        (random,) = generators([seed])
        drawn = np.random.default_rng(seed).choice(len(self.shares), rows, p=self.shares)
        s, head = torch.eye(len(self.shares))[drawn], RowHead(self.codec)
        tables = []
        for block in s.split(16_384):
            noise = torch.randn(len(block), NOISE, generator=random)
            encoded = head.draw(self.generator(noise, block[None], member), random)[0]
            tables.append(
                self.codec.decode(encoded.numpy()).join(self.groups.decode(block.numpy()))
            )
        return pd.concat(tables, ignore_index=True)[self.columns]


Watch = Callable[[int, FairGAN], None] | None  # is shown the steps done, and the model, after each


def train_fairgan(
    table: pd.DataFrame,
    label: str,
    protected: str,
    runs: Sequence[Run],
    schedule: Schedule,
    watch: Watch = None,
) -> FairGAN:
    """Train a generator of `table` for each run. δ = 0 is the plain GAN."""
    require_columns(table, label, protected)
    whole = Codec.fit(table, categorical=[protected])
    codec, groups = whole.only(set(table) - {protected}), whole.only([protected])
    members = generators(run.seed for run in runs)
    network = BatchedMLP([NOISE + groups.width, HIDDEN, HIDDEN, codec.width], members)
    with torch.no_grad():  # start with every category at its real share
        for name, column in codec.columns.items():
            if not column.numeric:
                network.biases[-1][..., codec.slices[name]] = torch.from_numpy(column.shares).log()
    if schedule.published:
        _pretrain_decoder(network, codec, table, members, schedule)
    return _play(Generator(network), codec, groups, table, runs, schedule, watch)


def _pretrain_decoder(
    network: BatchedMLP,
    codec: Codec,
    table: pd.DataFrame,
    members: Sequence[torch.Generator],
    schedule: Schedule,
) -> None:
    """Train the generator's last layer as the decoder of an autoencoder of the rows."""
    autoencoder, head = BatchedMLP([codec.width, HIDDEN, codec.width], members), RowHead(codec)
    autoencoder.weights[-1], autoencoder.biases[-1] = network.weights[-1], network.biases[-1]
    real = torch.from_numpy(codec.encode(table, np.random.default_rng(0)))
    optimiser = Adam(autoencoder.parameters(), 0.01)
    steps = math.ceil(AUTOENCODER_SHARE * schedule.steps)
    order = batch_rows([len(real)] * len(members), schedule.batch_size, steps, members)
    for step, rows in enumerate(order):
        loss = head.error(autoencoder(real[rows]), real[rows], RANK_SD)
        optimiser.minimise(loss, one_cycle((step + 0.5) / steps))


def reprogram_fairgan(
    source: FairGAN, table: pd.DataFrame, runs: Sequence[Run], schedule: Schedule
) -> FairGAN:
    """Move each frozen generator of `source` to `table`, which has the same columns."""
    require_columns(table, *source.columns)
    width = NOISE + source.groups.width
    input_map = BatchedMLP([width, 64, width], generators(run.seed for run in runs))
    nn.init.zeros_(input_map.weights[-1])
    generator = Generator(copy.deepcopy(source.generator.network), input_map)
    return _play(generator, source.codec, source.groups, table[source.columns], runs, schedule)


def _play(
    generator: Generator,
    codec: Codec,
    groups: Codec,
    table: pd.DataFrame,
    runs: Sequence[Run],
    schedule: Schedule,
    watch: Watch = None,
) -> FairGAN:
    members, head = generators(run.seed + 1 for run in runs), RowHead(codec)
    s = torch.from_numpy(groups.encode(table))
    real = torch.cat([torch.from_numpy(codec.encode(table, np.random.default_rng(0))), s], 1)
    realism = RealismCritic(real, head.numeric, members, schedule)
    order = batch_rows([len(real)] * len(runs), schedule.batch_size, schedule.steps, members)
    fairness = FairnessCritic(codec.width, s.mean(0).clamp(min=1e-9), members, schedule)
    deltas = torch.tensor([float(run.delta) for run in runs])
    trained = [weight for weight in generator.parameters() if weight.requires_grad]
    optimiser = Adam(trained, schedule.rate, betas=(0.5, 0.99))
    (random,) = generators([0])
    counts = s.double().sum(0).numpy()
    model = FairGAN(generator, codec, groups, counts / counts.sum(), list(table))
    for step, rows in enumerate(order):
        noise = torch.randn(schedule.batch_size, NOISE, generator=random)
        generated = head.draw(generator(noise, s[rows]), random)
        loss = realism(torch.cat([generated, s[rows]], 2), real[rows])
        if deltas.any() and schedule.has_d2(step):
            loss = loss + deltas * fairness(generated, s[rows])
        optimiser.minimise(loss, schedule.rate_factor(step))
        if watch:
            watch(step + 1, model)
    return model
