"""FairGAN (Xu et al., 2018), and its reprogramming for another population."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.messages import require_columns
from fairrep.core.networks import BatchedMLP, generators, one_cycle, quick_products
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.critics import FairnessCritic, RealismCritic
from fairrep.synthesis.games import Batches, Game, Watch
from fairrep.synthesis.passes import Frozen, Learner, columns_first, normal_noise, one_thread
from fairrep.synthesis.rows import RowHead
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.source import RANK_SD

NOISE = 32
HIDDEN = 128
AUTOENCODER_SHARE = 0.1  # its steps, for each of the game's
SAMPLED_ROWS = 4096  # at a time


class Generator(nn.Module):
    """G(noise, s). With an `input_map` in front, only that map is trained."""

    def __init__(self, network: BatchedMLP, input_map: BatchedMLP | None = None) -> None:
        super().__init__()
        self.network, self.input_map = network, input_map


def _outputs(
    network: Frozen, input_map: Frozen | None, s: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    inputs = np.concatenate([normal_noise(NOISE, s, random), s])
    return network.forward(inputs + input_map.forward(inputs) if input_map else inputs)


@dataclass(frozen=True)
class FairGAN:
    """Trained generators, one per run."""

    generator: Generator
    codec: Codec  # of the generated columns: all but the protected one
    groups: Codec  # of the protected column
    shares: np.ndarray  # of the groups in the training rows
    columns: list[str]

    @one_thread()
    @quick_products()
    def sample(self, rows: int, member: int = 0, seed: int = 0) -> pd.DataFrame:
        """A table with the training table's columns and types."""
        random, head, mapped = np.random.default_rng(seed), RowHead(self.codec), None
        drawn = random.choice(len(self.shares), rows, p=self.shares)
        network = Frozen(self.generator.network, member=member)
        if self.generator.input_map is not None:
            mapped = Frozen(self.generator.input_map, member=member)
        positions = []
        for block in np.split(drawn, range(SAMPLED_ROWS, rows, SAMPLED_ROWS)):
            s = columns_first(np.eye(len(self.shares))[block])
            encoded, _ = head.draw(_outputs(network, mapped, s, random), random)
            positions.append(self.codec.positions_in(encoded[:, 0].T))
        table = self.codec.table_at(np.hstack(positions)).join(self.groups.table_at(drawn[None]))
        return table[self.columns]


class GanGame(Game[FairGAN]):
    """A generator against D1, which sees the group too, and D2."""

    def __init__(
        self, model: FairGAN, real: np.ndarray, runs: Sequence[Run], schedule: Schedule
    ) -> None:
        """`real` holds the encoded rows, and after them their groups."""
        super().__init__(model, real, runs, schedule)
        self.head, generator = RowHead(model.codec), model.generator
        self.network: Frozen
        if generator.input_map is None:
            self.learner = self.enter("generator", generator.network)
            self.network, self.input_map = self.learner, None
        else:
            self.learner = self.enter("input map", generator.input_map)
            self.network, self.input_map = Frozen(generator.network, self.dtype), self.learner
        self.realism = RealismCritic(real, self.head.numeric, self.members, schedule)
        shares = model.shares.astype(np.float32).clip(min=1e-9)
        self.fairness = FairnessCritic(model.codec.width, shares, self.members, schedule)
        self.learners |= {"D1": self.realism.learner, "D2": self.fairness.learner}

    def turn(self, batch: np.ndarray, random: np.random.Generator) -> None:
        width = self.model.codec.width
        s = batch[width:]
        generated, back = self.head.draw(_outputs(self.network, self.input_map, s, random), random)
        gradient = self.realism(np.concatenate([generated, s]), batch)[:width]
        if self.has_d2:
            gradient += self.deltas * self.fairness(generated, s)
        gradient = back(gradient)
        if self.input_map:
            gradient = self.network.backward(gradient)
        self.learner.learn(gradient, self.rate_factor)

    def warm_up(self) -> None:
        """As published, the generator's last layer starts as the decoder of an autoencoder."""
        if not self.schedule.published or self.input_map:
            return
        width, network = self.model.codec.width, self.model.generator.network
        autoencoder = BatchedMLP([width, HIDDEN, width], self.members)
        _copy_last_layer(network, autoencoder)
        learner = Learner(autoencoder, 0.01, self.dtype)
        steps, seeds = math.ceil(AUTOENCODER_SHARE * self.schedule.steps), self.seeds
        batches = Batches(self.batches.table[:, :width], seeds, self.schedule.batch_size, steps)
        for step in range(steps):
            real = batches[step]
            gradient = self.head.error_gradient(learner.forward(real), real, RANK_SD)
            learner.learn(gradient, one_cycle((step + 0.5) / steps))
        _copy_last_layer(autoencoder, network)
        self.learner.round_weights()


@torch.no_grad()
def _copy_last_layer(origin: BatchedMLP, copied: BatchedMLP) -> None:
    copied.weights[-1].copy_(origin.weights[-1])
    copied.biases[-1].copy_(origin.biases[-1])


class GanTable:
    """A table, encoded once for any number of games."""

    def __init__(self, table: pd.DataFrame, codec: Codec, groups: Codec) -> None:
        self.codec, self.groups, self.columns = codec, groups, list(table)
        s = groups.encode(table)
        self.real = np.hstack([codec.encode(table, np.random.default_rng(0)), s])
        counts = s.sum(0, dtype=np.float64)
        self.shares = counts / counts.sum()

    @classmethod
    def of(cls, table: pd.DataFrame, label: str, protected: str) -> GanTable:
        require_columns(table, label, protected)
        whole = Codec.fit(table, categorical=[protected])
        return cls(table, whole.only(set(table) - {protected}), whole.only([protected]))

    def game(
        self, runs: Sequence[Run], schedule: Schedule, generator: Generator | None = None
    ) -> GanGame:
        generator = generator or Generator(self._new_network(runs))
        model = FairGAN(generator, self.codec, self.groups, self.shares, self.columns)
        return GanGame(model, self.real, runs, schedule)

    @torch.no_grad()
    def _new_network(self, runs: Sequence[Run]) -> BatchedMLP:
        codec, members = self.codec, generators(run.seed for run in runs)
        network = BatchedMLP([NOISE + self.groups.width, HIDDEN, HIDDEN, codec.width], members)
        for name, column in codec.columns.items():
            if not column.numeric:  # start with every category at its real share
                network.biases[-1][..., codec.slices[name]] = torch.from_numpy(column.shares).log()
        return network


@one_thread()
def train_fairgan(
    table: pd.DataFrame,
    label: str,
    protected: str,
    runs: Sequence[Run],
    schedule: Schedule,
    watch: Watch[FairGAN] | None = None,
) -> FairGAN:
    """Train a generator of `table` for each run. δ = 0 is the plain GAN."""
    return GanTable.of(table, label, protected).game(runs, schedule).play(schedule.steps, watch)


@one_thread()
def reprogram_fairgan(
    source: FairGAN, table: pd.DataFrame, runs: Sequence[Run], schedule: Schedule
) -> FairGAN:
    """Move each frozen generator of `source` to `table`, which has the same columns."""
    require_columns(table, *source.columns)
    width = NOISE + source.groups.width
    input_map = BatchedMLP([width, 64, width], generators(run.seed for run in runs))
    nn.init.zeros_(input_map.weights[-1])
    generator = Generator(copy.deepcopy(source.generator.network), input_map)
    encoded = GanTable(table[source.columns], source.codec, source.groups)
    return encoded.game(runs, schedule, generator).play(schedule.steps)
