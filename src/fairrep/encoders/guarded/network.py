"""Guarded's network and loss: the target's loss plus the R² of a closed-form adversary.

Solving the adversary inside the loss, so that there is no minimax game, is the idea of Sadeghi,
Wang and Boddeti (2021). Here it is a ridge regression on random Fourier features of z.
"""

import contextlib
import math
from collections.abc import Sequence

import numpy as np
import torch

from fairrep.core.labels import Attribute, centred_matrix
from fairrep.core.networks import BatchedMLP, cross_entropy, generators
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.guarded.layers import CLIP, Layers
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.training import Examples, Model, Options, standardise, train

FREQUENCIES = 16
WIDTHS = (0.15, 2.0)  # of the kernel, in standard deviations of z
RIDGE = 0.02


class GuardedModel(Model):
    def __init__(
        self, pool: Examples, options: Options, count: int, seed: int, classes: list[int]
    ) -> None:
        self.classes = classes
        super().__init__(pool, options, generators([seed] * count))

    def build(self) -> None:
        size = self.options.size
        self.encoder = BatchedMLP([self.d, self.options.hidden, size], self.members)
        self.skip = self.linear(self.d, size).weights[0]
        self.predictor = self.linear(size, sum(count or 1 for count in self.classes))

    def embed(self, batch: Examples) -> torch.Tensor:
        return (self.encoder(batch.x) + batch.x @ self.skip).clamp(-CLIP, CLIP)

    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        z = standardise(self.embed(batch))
        outputs = self.predictor(z).split([count or 1 for count in self.classes], dim=2)
        losses = [
            cross_entropy(output, y.long()) if count else (output[..., 0] - y).square().mean(1) / 2
            for output, y, count in zip(outputs, batch.y.unbind(2), self.classes, strict=True)
        ]
        return sum(losses) / len(losses) + penalty * self._explained(z, batch.s), z

    def _explained(self, z: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
        """The variance of s that kernel ridge regression on z explains, within this batch."""
        _, rows, size = z.shape
        low, high = map(math.log10, WIDTHS)
        widths = torch.logspace(low, high, FREQUENCIES) * size**0.5
        angles = z @ (self.noise(size, FREQUENCIES) / widths)
        features = torch.cat([z, angles.cos(), angles.sin()], 2)
        with torch.no_grad():
            centred = features - features.mean(1, keepdim=True)
            gram = centred.mT @ centred / rows + RIDGE * torch.eye(features.shape[2])
            weights = torch.linalg.solve_ex(gram, centred.mT @ s / rows).result
        # At the adversary's optimum its weights carry no gradient, so they can stay fixed.
        fitted = features @ weights
        fitted = fitted - fitted.mean(1, keepdim=True)
        return (fitted * (2 * s - fitted)).sum((1, 2)) / rows

    def layers(self, member: int) -> Layers:
        (inner, outer), (bias, offset) = self.encoder.weights, self.encoder.biases
        tensors = (self.skip, inner, bias, outer, offset, *self.predictor.parameters())
        return Layers(*(tensor[member].detach().double().numpy() for tensor in tensors))


def train_guarded(
    x: np.ndarray,
    targets: Sequence[Attribute],
    sensitive: Sequence[Attribute],
    penalties: Sequence[float],
    options: Options,
    seed: int,
) -> list[Layers]:
    """One network per penalty, side by side, from the same start and the same batches."""
    # Each attribute has a total variance of 1, so the penalty is a sum of their R².
    blocks = [centred_matrix([attribute]) for attribute in sensitive]
    s = np.hstack([block / (np.sqrt(block.var(0).sum()) or 1) for block in blocks])
    y = np.column_stack([attribute.values for attribute in targets])
    pool = Examples(*(torch.from_numpy(part).float() for part in (x, y, s)))
    model = GuardedModel(pool, options, len(penalties), seed, [one.classes for one in targets])
    with contextlib.suppress(NothingToKeepError):
        _start_from_sarl(model, x, centred_matrix(targets), s, seed)
    train(model, pool, [range(len(x))] * len(penalties), penalties)
    return [model.layers(member) for member in range(len(penalties))]


@torch.no_grad()
def _start_from_sarl(
    model: GuardedModel, x: np.ndarray, y: np.ndarray, s: np.ndarray, seed: int
) -> None:
    """Begin at the linear optimum, which small data could not find again by gradient steps."""
    target, hidden = y[:, np.ptp(y, axis=0) > 0], s[:, np.ptp(s, axis=0) > 0]
    sarl = SARL(n_components=model.options.size, random_state=seed)
    z = sarl.fit_transform(x, target, sensitive_features=hidden)
    weights = sarl.regression_.weights @ sarl.path_.mixing @ sarl.directions_
    size = sarl.n_components_
    model.skip[:, :, :size] = torch.from_numpy(weights)
    model.encoder.weights[1][:, :, :size] = 0
    slopes = z.T @ y / len(x) / np.maximum(y.var(0), 1e-6)
    model.predictor.weights[0][:, :size] = torch.from_numpy(slopes / size**0.5)
