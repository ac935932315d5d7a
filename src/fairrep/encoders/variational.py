"""The two-latent autoencoder of Louizos et al. (2016), behind VAE and VFAE.

x comes from z and s, and z from a second latent u and y. As in their paper the encoder reads s,
and the embedding is a sample of z, not its mean.
"""

import math
from typing import Any

import torch
from torch.nn.functional import hardtanh

from fairrep.core.losses import log_loss, squared_error, standardise
from fairrep.core.networks import NARROW, along_rows
from fairrep.encoders.training import Examples, Model

Gaussian = tuple[torch.Tensor, torch.Tensor]  # mean and log variance


class VariationalModel(Model):
    def build(self) -> None:
        size = self.options.size
        self.z_encoder = self.mlp(self.d + self.q, 2 * size)
        self.u_encoder = self.mlp(size + self.p, 2 * size)
        self.z_decoder = self.mlp(size + self.p, 2 * size)
        self.x_decoder = self.mlp(size + self.q, self.d)
        self.predictor = self.linear(size, self.p)

    def embed(self, batch: Examples) -> torch.Tensor:
        return self._sample(self._posterior(batch))

    def bound(
        self, batch: Examples, kl_weight: torch.Tensor | float
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The negative evidence bound plus the weighted target loss, z, and z standardised."""
        z_posterior = self._posterior(batch)
        z = self._sample(z_posterior)
        u_posterior = _gaussian(self.u_encoder, z, batch.y)
        z_prior = _gaussian(self.z_decoder, self._sample(u_posterior), batch.y)
        kl = _divergence(z_posterior, z_prior) + _divergence(u_posterior)
        reconstruction = squared_error(self.x_decoder(_joined(z, batch.s)), batch.x) / 2
        standard = standardise(z)
        target = self.options.target_weight * log_loss(self.predictor(standard), batch.y)
        return reconstruction + kl_weight * kl + target, z, standard

    def _posterior(self, batch: Examples) -> Gaussian:
        mean, log_variance = _gaussian(self.z_encoder, batch.x, batch.s)
        return mean, log_variance + 2 * math.log(self.options.noise)

    def _sample(self, gaussian: Gaussian) -> torch.Tensor:
        mean, log_variance = gaussian
        return mean + (log_variance * 0.5).exp() * along_rows(self.noise(*mean.shape[1:]))


def _gaussian(network: torch.nn.Module, *inputs: torch.Tensor) -> Gaussian:
    mean, log_variance = _halves(network(_joined(*inputs)))
    return mean, hardtanh(log_variance, -8, 8)  # a clamp, with a quicker gradient


def _halves(values: torch.Tensor) -> list[torch.Tensor]:
    if values.shape[2] <= NARROW:
        return [half.mT for half in values.mT.chunk(2, 1)]
    return [along_rows(half) for half in values.chunk(2, 2)]


def _joined(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """Side by side, in the layout of the first."""
    if first.shape[2] <= NARROW:
        return torch.cat([first.mT, second.mT], 1).mT
    return torch.cat([first, second.contiguous()], 2)


def _divergence(posterior: Gaussian, prior: Gaussian | None = None) -> torch.Tensor:
    """From the standard normal, unless there is a `prior`."""
    gap, log_ratio = posterior
    if prior:
        gap, log_ratio = (gap - prior[0]) * (prior[1] * -0.5).exp(), log_ratio - prior[1]
    return _StandardDivergence.apply(gap, log_ratio)


class _StandardDivergence(torch.autograd.Function):
    """Per member, in a third of autograd's passes."""

    @staticmethod
    def forward(context: Any, mean: torch.Tensor, log_variance: torch.Tensor) -> torch.Tensor:
        excess = log_variance.exp().sub_(1)
        context.save_for_backward(mean, excess)
        return (excess - log_variance).addcmul_(mean, mean).sum((1, 2)) / (2 * mean.shape[1])

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> Gaussian:
        mean, excess = context.saved_tensors
        slope = slope[:, None, None] / mean.shape[1]
        return mean * slope, excess * (slope / 2)
