"""VAE: only the pull of the prior keeps s out of z, so its weight is the penalty."""

from functools import partial

import torch

from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.training import Examples
from fairrep.encoders.variational import VariationalModel


class Vae(VariationalModel):
    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.bound(batch, kl_weight=penalty)[:2]


sweep = partial(sweep_networks, Vae)
