"""VAE reprogramming: a new encoder in front of the source's frozen decoder and classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import nn

from fairrep.core.messages import require_columns
from fairrep.core.networks import BatchedMLP, generators
from fairrep.synthesis.carrying import reading_block, reading_matrix
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.critics import FairnessCritic, RealismCritic
from fairrep.synthesis.games import Game, Watch
from fairrep.synthesis.passes import (
    Frozen,
    Learner,
    Mixing,
    balanced_gradient,
    columns_first,
    normal_noise,
    one_thread,
)
from fairrep.synthesis.rows import RowHead
from fairrep.synthesis.runs import MOMENTUM, Run, Schedule
from fairrep.synthesis.source import HIDDEN, LATENT, Latent, Source

BOTTLENECK = 0.01
SHARPNESS = 3.0
ADAPTER = 64  # the encoder's hidden units beside the source's; only they see its noise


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
    ) -> Target:
        """With `carriers="same"`, each input that the source has too is carried by its namesake."""
        if isinstance(carriers, str):
            carriers = {
                name: name for name in source.codec.names if name in table and name != label
            }
        return cls(table, label, protected, carriers)

    def codec(self) -> Codec:
        return self._codec

    def classes(self, name: str) -> Column:
        return Column.fit(self.table[name], categorical=True)

    @cached_property
    def _codec(self) -> Codec:
        return Codec.fit(self.table.drop(columns=self.label))

    @cached_property
    def encoded(self) -> np.ndarray:
        """The inputs, then the label and the protected column as one-hot blocks."""
        x = self.codec().encode(self.table, np.random.default_rng(0))
        names = self.label, self.protected
        return np.hstack([x, *(self.classes(one).encode(self.table[one], None) for one in names)])


@dataclass(frozen=True)
class Generated:
    codec: Codec  # the source's
    encoded: np.ndarray  # the rows, as they are after decoding
    carried: pd.DataFrame  # their carried columns, read in the target's own units
    predicted: pd.Series  # the target's label
    guessed_groups: pd.Series | None  # by D2, if there was one

    @cached_property
    def rows(self) -> pd.DataFrame:
        """In the source's columns: all that the frozen classifier sees."""
        return self.codec.decode(self.encoded)


class Reprogrammed(nn.Module):
    """G = decoder ∘ encoder, and a linear map from the classifier's logits to the new labels."""

    def __init__(self, source: Source, target: Target, seeds: Sequence[int]) -> None:
        super().__init__()
        self.source, self.head, self.codec = source, RowHead(source.codec), target.codec()
        self.labels, self.groups = target.classes(target.label), target.classes(target.protected)
        self.reading = reading_matrix(source.codec, self.codec, target.carriers)
        self.carried = self.codec.only(target.carriers)
        spans = [np.r_[self.codec.slices[name]] for name in self.carried.columns]
        self.carried_positions = np.concatenate(spans)
        members = generators(seeds)
        widths = [self.codec.width + LATENT, HIDDEN + ADAPTER, 2 * LATENT]
        self.encoder = BatchedMLP(widths, members)
        self.output_map = BatchedMLP([source.labels.width, self.labels.width], members)
        self.d2: BatchedMLP | None = None
        self._start_from_source()

    @torch.no_grad()
    def _start_from_source(self) -> None:
        """At first each carried column goes through the source's VAE, and comes back as it was."""
        (first, last), (first_bias, last_bias) = self.encoder.weights, self.encoder.biases
        first, first_bias, theirs = (
            first[..., :HIDDEN],
            first_bias[..., :HIDDEN],
            self.source.encoder,
        )
        columns = self.source.codec.columns.values()
        shares = np.concatenate([[0] if one.numeric else one.shares for one in columns])
        typical = torch.from_numpy(shares).float()
        reading = torch.from_numpy(self.reading)
        writing = reading.T * (typical + 1e-9)
        first.zero_()
        first[:, self.carried_positions] = writing / writing.sum(1, True) @ theirs.weights[0]
        first_bias[:] = theirs.biases[0] + (typical * (reading.sum(1) == 0)) @ theirs.weights[0]
        last[:, :HIDDEN], last[:, HIDDEN:], last_bias[:] = theirs.weights[1], 0, theirs.biases[1]
        self.output_map.weights[0].mul_(0.1).diagonal(dim1=1, dim2=2).fill_(SHARPNESS)
        self.output_map.biases[0].zero_()

    @torch.no_grad()
    def fix_output_map(self) -> np.ndarray:
        """The paper trains no such map, so classes pair off as categories do: by name or size.

        Realistic rows keep each class's share of the predictions, so a rare class that stood for a
        common one would cost accuracy.
        """
        pairs = reading_block(self.source.labels, self.labels)
        self.output_map.weights[0].copy_(torch.from_numpy(pairs))
        return pairs

    def classify(self, rows: torch.Tensor, member: int | None = None) -> torch.Tensor:
        return self.output_map(self.source.classifier(rows), member)

    @one_thread()
    @torch.no_grad()
    def generate(self, table: pd.DataFrame, member: int = 0, seed: int = 0) -> Generated:
        """A generated row for each row of `table`, which needs no label."""
        require_columns(table, *self.codec.names)
        random = np.random.default_rng(seed)
        x = columns_first(self.codec.encode(table, random))
        latent = _latent(Frozen(self.encoder, member=member), x, random)
        outputs = Frozen(self.source.decoder).forward(latent.values)
        drawn, _ = self.head.draw(outputs, random)
        # Classified as they are after decoding, so that the prediction rests on nothing else.
        encoded, decoded = drawn[:, 0].T, self.head.snap(drawn)[:, 0].T
        guessed = self.d2(torch.from_numpy(encoded)[None], member)[0].numpy() if self.d2 else None
        return Generated(
            self.source.codec,
            decoded,
            self.carried.decode(encoded @ self.reading),
            self.labels.decode(self.classify(torch.from_numpy(decoded)[None], member)[0].numpy()),
            None if guessed is None else self.groups.decode(guessed),
        )

    def released(self, generated: Generated) -> np.ndarray:
        """All that a reader of the generated rows has, in both readings, as a matrix."""
        numeric = RowHead(self.carried).numeric  # a carried category adds nothing to its carrier
        ranks = self.carried.encode(generated.carried)[:, :numeric]
        return np.hstack([generated.encoded, ranks])


def _latent(encoder: Frozen, x: np.ndarray, random: np.random.Generator) -> Latent:
    return Latent(encoder.forward(np.concatenate([x, normal_noise(LATENT, x, random)])), random)


class Reprogramming(Game[Reprogrammed]):
    """An encoder per run, on γ·classification + realism + δ·fairness."""

    def __init__(
        self,
        source: Source,
        target: Target,
        runs: Sequence[Run],
        schedule: Schedule,
        *,
        realism: bool = True,
    ) -> None:
        model = Reprogrammed(source, target, [run.seed for run in runs])
        super().__init__(model, target.encoded, runs, schedule)
        self.ends = [model.codec.width, model.codec.width + model.labels.width]
        self.shares = model.labels.shares.astype(np.float32)
        self.encoder = self.enter("encoder", model.encoder)
        self.encoder.hold(model.encoder.weights[0][:, -LATENT:, :HIDDEN])
        self.decoder = Frozen(source.decoder, self.dtype)
        self.classifier = Frozen(source.classifier, self.dtype)
        self.reading = Mixing(model.reading)
        self.output_map: Mixing | Learner
        if schedule.published:
            self.output_map = Mixing(model.fix_output_map())
        else:
            self.output_map = Learner(model.output_map, schedule.rate, momentum=MOMENTUM)
            self.learners["output map"] = self.output_map
        # Our bottleneck drops what the label does not need, which leaves D2 less to find.
        self.bottleneck = None if schedule.published else BOTTLENECK * self.deltas
        self.realism, self.fairness = None, None
        if realism:
            real, numeric = (
                target.encoded[:, model.carried_positions],
                RowHead(model.carried).numeric,
            )
            self.realism = RealismCritic(real, numeric, self.members, schedule)
            self.learners["D1"] = self.realism.learner
        if any(run.has_d2 for run in runs):
            shares = model.groups.shares.astype(np.float32)
            self.fairness = FairnessCritic(source.codec.width, shares, self.members, schedule)
            self.learners["D2"], model.d2 = self.fairness.learner, self.fairness.network

    def turn(self, batch: np.ndarray, random: np.random.Generator) -> None:
        model, (first, second) = self.model, self.ends
        x, y, s = batch[:first], batch[first:second], batch[second:]
        latent = _latent(self.encoder, x, random)
        generated, back = model.head.draw(self.decoder.forward(latent.values), random)
        logits = self.output_map.forward(self.classifier.forward(model.head.snap(generated)))
        of_logits = self.gammas * balanced_gradient(logits, y, self.shares)
        gradient = self.classifier.backward(self.output_map.backward(of_logits))
        if self.realism:
            carried, real = self.reading.forward(generated), x[model.carried_positions]
            gradient += self.reading.backward(self.realism(carried, real))
        if self.fairness and self.has_d2:
            gradient += self.deltas * self.fairness(generated, s)
        bottleneck = self.bottleneck if self.has_d2 else None
        of_encoded = latent.back(self.decoder.backward(back(gradient)), bottleneck)
        self.encoder.learn(of_encoded, self.rate_factor)
        if isinstance(self.output_map, Learner):
            self.output_map.learn(of_logits, self.rate_factor)


@one_thread()
def reprogram(
    source: Source,
    target: Target,
    runs: Sequence[Run],
    schedule: Schedule,
    *,
    realism: bool = True,
    watch: Watch[Reprogrammed] | None = None,
) -> Reprogrammed:
    """Train an encoder per run."""
    return Reprogramming(source, target, runs, schedule, realism=realism).play(
        schedule.steps, watch
    )
