"""The training loop of every network encoder, for many seeds and penalties side by side."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import torch
from torch import nn

from fairrep.core.losses import group_gaps, log_loss, standardise
from fairrep.core.networks import (
    Adam,
    along_rows,
    batch_rows,
    one_cycle,
    perceptrons,
    quick_products,
)

# With the losses, so that a user's network needs this one import.
__all__ = [
    "Examples",
    "Model",
    "Options",
    "embed",
    "group_gaps",
    "log_loss",
    "standardise",
    "train",
]

Turn = tuple[torch.Tensor, torch.Tensor | None]  # a loss, or an output and the loss's slope there


class Examples(NamedTuple):
    """Features and one-hot attributes: (rows, ·) in a pool, (members, rows, ·) in a batch."""

    x: torch.Tensor
    y: torch.Tensor
    s: torch.Tensor

    def take(self, rows: torch.Tensor, device: torch.device) -> Examples:
        taken = (part.index_select(0, rows.flatten()).unflatten(0, rows.shape) for part in self)
        return Examples(*(along_rows(part.to(device)) for part in taken))


@dataclass(frozen=True)
class Options:
    """docs/configuration.md explains these."""

    steps: int = 600
    batch_size: int = 256
    learning_rate: float = 0.005
    weight_decay: float = 0.0
    hidden: int = 64
    size: int = 8
    adversary_steps: int = 1
    target_weight: float = 1.0
    kl_weight: float = 1.0
    noise: float = 1.0
    network: str = "mlp"
    device: str = "cpu"


class Model(nn.Module):
    """A method: its networks, and `loss`, which returns each member's loss and z."""

    adversary: nn.Module | None

    def __init__(
        self, pool: Examples, options: Options, members: Sequence[torch.Generator]
    ) -> None:
        super().__init__()
        self.d, self.p, self.q = (part.shape[1] for part in pool)
        self.options, self.members = options, members
        self.adversary = None
        # One stream of noise for all members keeps each independent of who trains beside it.
        self.random = torch.Generator().manual_seed(0)
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def embed(self, batch: Examples) -> torch.Tensor:
        return self.get_submodule("encoder")(batch.x)

    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        raise NotImplementedError

    def adversary_loss(self, z: torch.Tensor, batch: Examples) -> torch.Tensor:
        return log_loss(self.get_submodule("adversary")(z), batch.s)

    def turns(self, batch: Examples, penalty: torch.Tensor) -> Iterator[Turn]:
        """What the encoder descends, then the adversary at each of its steps, all from one z."""
        loss, z = self.loss(batch, penalty)
        yield loss, None
        while True:
            yield self.adversary_loss(z.detach(), batch), None

    def mlp(self, inputs: int, outputs: int) -> nn.Module:
        """One hidden layer, or none if `hidden` is 0."""
        hidden = [self.options.hidden] if self.options.hidden else []
        return perceptrons([inputs, *hidden, outputs], self.members)

    def linear(self, inputs: int, outputs: int) -> nn.Module:
        return perceptrons([inputs, outputs], self.members)

    def noise(self, *shape: int) -> torch.Tensor:
        return torch.randn(shape, generator=self.random).to(self.device)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def train(model: Model, pool: Examples, spans: Sequence[range], penalties: Sequence[float]) -> None:
    """Train member k on the pool's rows `spans[k]`. Encoder and adversary step from the same z."""
    options, device = model.options, model.device
    counts = [len(span) for span in spans]
    size = min(options.batch_size, *counts)
    order = batch_rows(counts, size, options.steps, model.members)
    order += torch.tensor([span.start for span in spans])[:, None]
    penalty = torch.tensor(penalties, dtype=torch.float32, device=device)
    own = [value for name, value in model.named_parameters() if not name.startswith("adversary")]
    player = Adam(own, options.learning_rate, weight_decay=options.weight_decay)
    opponent = None
    if model.adversary is not None:
        # Little momentum and a higher rate let the adversary keep up with a moving encoder.
        decay = min(options.weight_decay, 5.0)  # what suits a wide encoder would erase it
        opponent = Adam(model.adversary.parameters(), 0.01, betas=(0.5, 0.99), weight_decay=decay)
    model.train()
    with quick_products() if device.type == "cpu" else nullcontext():
        for step, rows in enumerate(order):
            turns = model.turns(pool.take(rows, device), penalty)
            player.minimise(*next(turns), scale=one_cycle((step + 0.5) / options.steps))
            if opponent:
                for turn in islice(turns, options.adversary_steps):
                    opponent.minimise(*turn)
    model.eval()


@torch.no_grad()
def embed(model: Model, pool: Examples, spans: Sequence[range]) -> list[torch.Tensor]:
    """Member k's embedding of the pool's rows `spans[k]`."""
    starts = torch.tensor([span.start for span in spans])[:, None]
    blocks = [
        model.embed(pool.take((starts + rows).clamp(max=len(pool.x) - 1), model.device)).cpu()
        for rows in torch.arange(max(map(len, spans))).split(512)
    ]
    return [z[: len(span)] for z, span in zip(torch.cat(blocks, dim=1), spans, strict=True)]
