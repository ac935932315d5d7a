"""VFAE (Louizos et al., 2016): the VAE plus the groups' maximum mean discrepancy in z."""

from functools import partial

import torch

from fairrep.core.losses import group_gaps, standardise
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.training import Examples
from fairrep.encoders.variational import VariationalModel

FREQUENCIES = 32


class Vfae(VariationalModel):
    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        bound, z = self.bound(batch, self.options.kl_weight)
        size = self.options.size
        angles = standardise(z) @ (self.noise(size, FREQUENCIES) / size**0.5)
        fourier = torch.cat([angles.cos(), angles.sin()], 2)
        discrepancy = group_gaps(fourier, batch.s).square().sum((1, 2)) / FREQUENCIES
        return bound + penalty * discrepancy, z


sweep = partial(sweep_networks, Vfae)
