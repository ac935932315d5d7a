"""The two discriminators that every generator here plays against.

Each call takes one training step on generated rows and returns what the generator pays. Unless
the schedule is the published one, both add a comparison of the batch's moments, which is ours: it
makes a few hundred steps enough and keeps rare categories alive.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch.nn import functional

from fairrep.core.losses import group_gaps, log_loss
from fairrep.core.networks import Adam, BatchedMLP, log_probabilities
from fairrep.synthesis.runs import Schedule

HIDDEN = 64
L2 = 1e-4
FEW_ROWS = 32
RARE = 0.02  # added to variances, which caps the weight of a rare category

leaky = partial(functional.leaky_relu, negative_slope=0.2, inplace=True)


class RealismCritic:
    """D1: real against generated rows, with an ℓ2 penalty on its weights."""

    def __init__(
        self,
        real: torch.Tensor,
        numeric: int,
        members: Sequence[torch.Generator],
        schedule: Schedule,
    ) -> None:
        self.network = BatchedMLP([real.shape[1], HIDDEN, HIDDEN, 1], members, leaky)
        self.optimiser = Adam(self.network.parameters(), schedule.critic_rate, betas=(0.5, 0.99))
        self.numeric, self.moments = numeric, schedule.moments
        self.mean, self.scale = real.mean(0), (real.var(0) + RARE).rsqrt()
        scaled = (real - self.mean) * self.scale
        self.products = scaled.T @ scaled / len(real)
        self.ranks = real[:, :numeric].T.sort(1).values

    def __call__(self, generated: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        on_real, on_generated = self.network(torch.cat([real, generated.detach()], 1)).chunk(2, 1)
        mistakes = functional.softplus(-on_real) + functional.softplus(on_generated)
        penalty = sum(weight.square().sum((1, 2)) for weight in self.network.weights)
        self.optimiser.minimise(mistakes.mean((1, 2)) + L2 * penalty)
        caught = functional.softplus(-self.network(generated)).mean((1, 2))
        return caught + self.moments * self._mismatch(generated) if self.moments else caught

    def _mismatch(self, generated: torch.Tensor) -> torch.Tensor:
        _, rows, width = generated.shape
        scaled = (generated - self.mean) * self.scale
        means = scaled.mean(1).square().sum(1)
        products = (scaled.mT @ scaled / rows - self.products).square().sum((1, 2)) / width**0.5
        ranks = generated[..., : self.numeric].mT.sort(2).values
        quantiles = self.ranks[:, (2 * torch.arange(rows) + 1) * self.ranks.shape[1] // (2 * rows)]
        return means + products + 10 * (ranks - quantiles).square().mean(2).sum(1)


class FairnessCritic:
    """D2: the protected group from a generated row, with all groups weighted alike."""

    def __init__(
        self,
        width: int,
        shares: torch.Tensor,
        members: Sequence[torch.Generator],
        schedule: Schedule,
    ) -> None:
        self.network = BatchedMLP([width, HIDDEN, HIDDEN, len(shares)], members, leaky)
        self.optimiser = Adam(self.network.parameters(), schedule.critic_rate, betas=(0.5, 0.99))
        self.shares, self.moments, self.minimax = shares, schedule.moments, schedule.published

    def __call__(self, generated: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
        self.optimiser.minimise(
            balanced_loss(self.network(generated.detach()), groups, self.shares)
        )
        if self.minimax:
            return -balanced_loss(self.network(generated), groups, self.shares)
        # Our generator aims at an even guess, not a wrong one, which would be as telling.
        certainty = -log_probabilities(self.network(generated)).mean((1, 2))
        if not self.moments:
            return certainty
        # The mean of a handful of rows is mostly noise, which would only press all rows together.
        trust = (groups.sum(1) / FEW_ROWS).clamp(max=1)[..., None]
        gaps = trust * group_gaps(generated, groups).square()
        spread = generated.detach().var(1, keepdim=True) + RARE
        return certainty + self.moments * (gaps / spread).sum(2).mean(1) / 4


def balanced_loss(
    logits: torch.Tensor, one_hot: torch.Tensor, shares: torch.Tensor
) -> torch.Tensor:
    return log_loss(logits, one_hot / (len(shares) * shares))
