"""The two-latent autoencoder of Louizos et al. (2016), behind VAE and VFAE.

x comes from z and s, and z from a second latent u and y. As in their paper the encoder reads s,
and the embedding is a sample of z, not its mean.
"""

import math

import torch

from fairrep.core.losses import log_loss, squared_error, standardise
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
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The negative evidence bound plus the weighted target loss, and z."""
        z_posterior = self._posterior(batch)
        z = self._sample(z_posterior)
        u_posterior = _gaussian(self.u_encoder, z, batch.y)
        z_prior = _gaussian(self.z_decoder, self._sample(u_posterior), batch.y)
        zero = z.new_zeros(())
        kl = _divergence(z_posterior, z_prior) + _divergence(u_posterior, (zero, zero))
        reconstruction = squared_error(self.x_decoder(torch.cat([z, batch.s], 2)), batch.x) / 2
        target = self.options.target_weight * log_loss(self.predictor(standardise(z)), batch.y)
        return reconstruction + kl_weight * kl + target, z

    def _posterior(self, batch: Examples) -> Gaussian:
        mean, log_variance = _gaussian(self.z_encoder, batch.x, batch.s)
        return mean, log_variance + 2 * math.log(self.options.noise)

    def _sample(self, gaussian: Gaussian) -> torch.Tensor:
        mean, log_variance = gaussian
        return mean + (log_variance / 2).exp() * self.noise(*mean.shape[1:])


def _gaussian(network: torch.nn.Module, *inputs: torch.Tensor) -> Gaussian:
    mean, log_variance = network(torch.cat(inputs, 2)).chunk(2, 2)
    return mean.contiguous(), log_variance.contiguous().clamp(-8, 8)


def _divergence(posterior: Gaussian, prior: Gaussian) -> torch.Tensor:
    log_ratio = posterior[1] - prior[1]
    terms = log_ratio.exp() + (posterior[0] - prior[0]).square() * (-prior[1]).exp() - log_ratio - 1
    return terms.sum((1, 2)) / (2 * terms.shape[1])
