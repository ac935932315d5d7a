"""VFAE (Louizos et al., 2016): the VAE plus the groups' maximum mean discrepancy in z."""

from functools import partial

import torch

from fairrep.core.losses import fourier_discrepancy
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.training import Examples
from fairrep.encoders.variational import VariationalModel

FREQUENCIES = 32


class Vfae(VariationalModel):
    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        bound, z, standard = self.bound(batch, self.options.kl_weight)
        size = self.options.size
        frequencies = self.noise(size, FREQUENCIES) / size**0.5
        angles = torch.bmm(standard, frequencies.expand(len(z), -1, -1))
        return bound + penalty * fourier_discrepancy(angles, batch.s), z


sweep = partial(sweep_networks, Vfae)
