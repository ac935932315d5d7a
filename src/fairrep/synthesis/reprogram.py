"""VAE reprogramming: a new encoder in front of the source's frozen decoder and classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.messages import require_columns
from fairrep.core.networks import Adam, BatchedMLP, batch_rows, generators
from fairrep.synthesis.carrying import reading_block, reading_matrix
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.critics import FairnessCritic, RealismCritic, balanced_loss
from fairrep.synthesis.rows import RowHead
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.source import HIDDEN, LATENT, Source, sample_latent

BOTTLENECK = 0.01
SHARPNESS = 3.0


@dataclass(frozen=True)
class Target:
    """The table to move to. Every column but the label is an input."""

    table: pd.DataFrame
    label: str
    protected: str
    carriers: Mapping[str, str]  # target column: the source column that carries it

    def __post_init__(self) -> None:
        require_columns(self.table, self.label, self.protected)
        if self.label == self.protected or self.label in self.carriers:
            raise ValueError(f"the label {self.label!r} cannot be an input too")

    @classmethod
    def of(
        cls,
        source: Source,
        table: pd.DataFrame,
        label: str,
        protected: str,
        carriers: Mapping[str, str] | str,
    ) -> "Target":
        """With `carriers="same"`, each input that the source has too is carried by its namesake."""
        if isinstance(carriers, str):
            carriers = {
                name: name for name in source.codec.names if name in table and name != label
            }
        return cls(table, label, protected, carriers)

    def codec(self) -> Codec:
        return Codec.fit(self.table.drop(columns=self.label))

    def classes(self, name: str) -> Column:
        return Column.fit(self.table[name], categorical=True)


@dataclass(frozen=True)
class Generated:
    rows: pd.DataFrame  # in the source's columns: all that the frozen classifier sees
    carried: pd.DataFrame  # the carried columns among them, read in the target's own units
    predicted: pd.Series  # the target's label
    guessed_groups: pd.Series | None  # by D2, if there was one


class Reprogrammed(nn.Module):
    """G = decoder ∘ encoder, and a linear map from the classifier's logits to the new labels."""

    def __init__(self, source: Source, target: Target, seeds: Sequence[int]) -> None:
        super().__init__()
        self.source, self.head, self.codec = source, RowHead(source.codec), target.codec()
        self.labels, self.groups = target.classes(target.label), target.classes(target.protected)
        self.reading = torch.from_numpy(reading_matrix(source.codec, self.codec, target.carriers))
        self.carried = self.codec.only(target.carriers)
        spans = [np.r_[self.codec.slices[name]] for name in self.carried.columns]
        self.carried_positions = torch.from_numpy(np.concatenate(spans))
        members = generators(seeds)
        self.encoder = BatchedMLP([self.codec.width, HIDDEN, 2 * LATENT], members)
        self.adapter = BatchedMLP([self.codec.width + LATENT, 64, 2 * LATENT], members)
        self.output_map = BatchedMLP([source.labels.width, self.labels.width], members)
        self.fairness: FairnessCritic | None = None
        self._start_from_source()

    @torch.no_grad()
    def _start_from_source(self) -> None:
        """At first each carried column goes through the source's VAE, and comes back as it was."""
        for own, theirs in zip(
            self.encoder.parameters(), self.source.encoder.parameters(), strict=True
        ):
            if own is not self.encoder.weights[0]:
                own.copy_(theirs)
        columns = self.source.codec.columns.values()
        shares = np.concatenate([[0] if one.numeric else one.shares for one in columns])
        typical, first = torch.from_numpy(shares).float(), self.source.encoder.weights[0]
        writing = self.reading.T * (typical + 1e-9)
        self.encoder.weights[0].zero_()
        self.encoder.weights[0][:, self.carried_positions] = writing / writing.sum(1, True) @ first
        self.encoder.biases[0].add_((typical * (self.reading.sum(1) == 0)) @ first)
        self.adapter.weights[-1].zero_()
        self.adapter.biases[-1].zero_()
        self.output_map.weights[0].mul_(0.1).diagonal(dim1=1, dim2=2).fill_(SHARPNESS)
        self.output_map.biases[0].zero_()

    def fix_output_map(self) -> None:
        """The paper trains no such map, so classes pair off as categories do: by name or size.

        Realistic rows keep each class's share of the predictions, so a rare class that stood for a
        common one would cost accuracy.
        """
        pairs = reading_block(self.source.labels, self.labels)
        self.output_map.requires_grad_(False)
        self.output_map.weights[0].copy_(torch.from_numpy(pairs))

    def forward(
        self, x: torch.Tensor, random: torch.Generator, member: int | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Generated rows in the source's encoding, and the latent's divergence from its prior."""
        noise = torch.randn(x.shape[1], LATENT, generator=random).expand(len(x), -1, -1)
        encoded = self.encoder(x, member) + self.adapter(torch.cat([x, noise], 2), member)
        latent, divergence = sample_latent(encoded, random)
        return self.head.draw(_shared(self.source.decoder, latent), random), divergence

    def classify(self, rows: torch.Tensor, member: int | None = None) -> torch.Tensor:
        return self.output_map(_shared(self.source.classifier, rows), member)

    @torch.no_grad()
    def generate(self, table: pd.DataFrame, member: int = 0, seed: int = 0) -> Generated:
        """A generated row for each row of `table`, which needs no label."""
        require_columns(table, *self.codec.names)
        x = torch.from_numpy(self.codec.encode(table, np.random.default_rng(seed)))
        encoded, _ = self(x[None], generators([seed])[0], member)
        rows = self.source.codec.decode(encoded[0].numpy())
        # Classified from the decoded table, so that the prediction rests on nothing else.
        real = torch.from_numpy(self.source.codec.encode(rows))[None]
        guessed = self.fairness.network(encoded, member)[0].numpy() if self.fairness else None
        return Generated(
            rows,
            self.carried.decode((encoded[0] @ self.reading).numpy()),
            self.labels.decode(self.classify(real, member)[0].numpy()),
            None if guessed is None else self.groups.decode(guessed),
        )

    def released(self, generated: Generated) -> np.ndarray:
        """All that a reader of the generated rows has, in both readings, as a matrix."""
        numeric = RowHead(self.carried).numeric  # a carried category adds nothing to its carrier
        ranks = self.carried.encode(generated.carried)[:, :numeric]
        return np.hstack([self.source.codec.encode(generated.rows), ranks])


def reprogram(
    source: Source,
    target: Target,
    runs: Sequence[Run],
    schedule: Schedule,
    *,
    realism: bool = True,
    watch: Callable[[int, Reprogrammed], None] | None = None,
) -> Reprogrammed:
    """Train an encoder per run on γ·classification + realism + δ·fairness.

    `watch` is shown the number of steps done, and the model, after each step.
    """
    model, table = Reprogrammed(source, target, [run.seed for run in runs]), target.table
    if schedule.published:
        model.fix_output_map()
    x = torch.from_numpy(model.codec.encode(table, np.random.default_rng(0)))
    y, s = (
        torch.from_numpy(column.encode(table[column.name], None)).float()
        for column in (model.labels, model.groups)
    )
    members, real = generators(run.seed + 1 for run in runs), x[:, model.carried_positions]
    order = batch_rows([len(x)] * len(runs), schedule.batch_size, schedule.steps, members)
    critic = RealismCritic(real, RowHead(model.carried).numeric, members, schedule)
    gammas, deltas = torch.tensor([[float(run.gamma), float(run.delta)] for run in runs]).T
    if deltas.any():
        model.fairness = FairnessCritic(source.codec.width, s.mean(0), members, schedule)
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = Adam(trained, schedule.rate, betas=(0.5, 0.99))
    (random,), shares = generators([0]), y.mean(0)
    bottleneck = 0.0 if schedule.published else BOTTLENECK
    for step, rows in enumerate(order):
        generated, divergence = model(x[rows], random)
        loss = gammas * balanced_loss(model.classify(model.head.snap(generated)), y[rows], shares)
        if realism:
            loss = loss + critic(generated @ model.reading, real[rows])
        if model.fairness and schedule.has_d2(step):
            # Our bottleneck drops what the label does not need, which leaves D2 less to find.
            loss = loss + deltas * (model.fairness(generated, s[rows]) + bottleneck * divergence)
        optimiser.minimise(loss, schedule.rate_factor(step))
        if watch:
            watch(step + 1, model)
    return model


def _shared(network: BatchedMLP, x: torch.Tensor) -> torch.Tensor:
    """All members' rows through one frozen network."""
    return network(x.flatten(0, 1)[None])[0].unflatten(0, x.shape[:2])
