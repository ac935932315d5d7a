"""The two discriminators that every generator here plays against. Arrays are as in `passes`.

Each call takes one training step on generated rows, and returns the gradient at those rows of what
the generator pays. Unless the schedule is the published one, both add a comparison of the batch's
moments, which is ours: it makes a few hundred steps enough and keeps rare categories alive.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy.special import expit
from torch.nn import functional

from fairrep.core.networks import BatchedMLP
from fairrep.synthesis.passes import Learner, balanced_gradient, product_dtype, softmax
from fairrep.synthesis.runs import MOMENTUM, Schedule

HIDDEN = 64
SLOPE = 0.2
L2 = 1e-4
FEW_ROWS = 32
RARE = 0.02  # added to variances, which caps the weight of a rare category
QUANTILES_WEIGHT = 10


class Critic:
    def __init__(
        self,
        ends: tuple[int, int],
        members: Sequence[torch.Generator],
        schedule: Schedule,
        l2: float,
    ) -> None:
        leaky = partial(functional.leaky_relu, negative_slope=SLOPE)
        self.network = BatchedMLP([ends[0], HIDDEN, HIDDEN, ends[1]], members, leaky)
        dtype = product_dtype(len(members) * schedule.batch_size)
        self.learner = Learner(
            self.network, schedule.critic_rate, dtype, slope=SLOPE, momentum=MOMENTUM, l2=l2
        )
        self.moments = schedule.moments


class RealismCritic(Critic):
    """D1: real against generated rows, with an ℓ2 penalty on its weights.

    The generator pays the mean of −log D1(row), the log of the chance that D1 takes it for real.
    """

    def __init__(
        self,
        real: np.ndarray,
        numeric: int,
        members: Sequence[torch.Generator],
        schedule: Schedule,
    ) -> None:
        """`real` is the table, as (rows, width), of which the first `numeric` columns are ranks."""
        super().__init__((real.shape[1], 1), members, schedule, L2)
        if self.moments:
            mean, scale = real.mean(0), (real.var(0) + RARE) ** -0.5
            scaled, rows = (real - mean) * scale, schedule.batch_size
            self.mean, self.scale = mean[:, None, None], scale[:, None, None]
            self.products = scaled.T @ scaled / len(real)
            places = (2 * np.arange(rows) + 1) * len(real) // (2 * rows)
            self.quantiles = np.sort(real[:, :numeric].T)[:, None, places]

    def __call__(self, generated: np.ndarray, real: np.ndarray) -> np.ndarray:
        rows = real.shape[2]
        errors = expit(self.learner.forward(np.concatenate([real, generated], 2)))
        errors[..., :rows] -= 1
        self.learner.learn(errors / rows)
        gradient = self.learner.backward(expit(-self.learner.forward(generated)) / -rows)
        if self.moments:
            gradient += self._mismatch_gradient(generated)
        return gradient

    def _mismatch_gradient(self, generated: np.ndarray) -> np.ndarray:
        """Of the squared errors of the means, of the products, and of the numbers' quantiles."""
        width, _, rows = generated.shape
        scaled, gradient = (generated - self.mean) * self.scale, np.empty_like(generated)
        each = scaled.swapaxes(0, 1)
        errors = each @ each.mT / rows - self.products
        np.matmul(errors * (2 / width**0.5), each, out=gradient.swapaxes(0, 1))
        gradient += scaled.mean(2, keepdims=True)
        gradient *= self.scale
        ranks = generated[: len(self.quantiles)]
        aims = np.empty_like(ranks)
        np.put_along_axis(aims, ranks.argsort(2), self.quantiles, 2)
        gradient[: len(ranks)] += QUANTILES_WEIGHT * (ranks - aims)
        gradient *= 2 * self.moments / rows
        return gradient


class FairnessCritic(Critic):
    """D2: the protected group from a generated row, with all groups weighted alike.

    As published, the generator pays minus D2's loss.
    """

    def __init__(
        self,
        width: int,
        shares: np.ndarray,
        members: Sequence[torch.Generator],
        schedule: Schedule,
    ) -> None:
        super().__init__((width, len(shares)), members, schedule, l2=0)
        self.shares, self.minimax = shares, schedule.published

    def __call__(self, generated: np.ndarray, groups: np.ndarray) -> np.ndarray:
        self.learner.learn(balanced_gradient(self.learner.forward(generated), groups, self.shares))
        logits = self.learner.again()
        if self.minimax:
            return self.learner.backward(-balanced_gradient(logits, groups, self.shares))
        # Our generator aims at an even guess, not a wrong one, which would be as telling.
        gradient = self.learner.backward((softmax(logits) - 1 / len(groups)) / groups.shape[2])
        if self.moments:
            gradient += self._gaps_gradient(generated, groups)
        return gradient

    def _gaps_gradient(self, generated: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Of the squared gaps between each group's means and the batch's, over their variances."""
        rows, each, groups = groups.shape[2], generated.swapaxes(0, 1), groups.swapaxes(0, 1)
        counts = groups.sum(2, keepdims=True)
        contrasts = groups / np.maximum(counts, 1) - 1 / rows
        # The mean of a handful of rows is mostly noise, which would only press all rows together.
        trust = np.minimum(counts / FEW_ROWS, 1).mT
        spread = (np.vecdot(each, each) - each.sum(2) ** 2 / rows) / (rows - 1) + RARE
        pulls = each @ contrasts.mT * trust / spread[..., None]
        return (pulls * (self.moments / (2 * len(self.shares))) @ contrasts).swapaxes(0, 1)
