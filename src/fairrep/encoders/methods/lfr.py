"""LFR (Zemel et al., 2013): z is a row's soft assignment to `size` prototypes."""

from functools import partial

import torch

from fairrep.core.losses import group_gaps, squared_error
from fairrep.core.networks import log_probabilities
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.training import Examples, Model


class Lfr(Model):
    def build(self) -> None:
        size = self.options.size
        self.prototypes = self.linear(self.d, size).weights[0]
        self.votes = self.linear(size, self.p).weights[0]

    def embed(self, batch: Examples) -> torch.Tensor:
        # Minus the squared distance, less ‖x‖², which is the same for every prototype.
        closeness = 2 * batch.x @ self.prototypes - self.prototypes.square().sum(1, keepdim=True)
        return log_probabilities(closeness / self.d**0.5).exp()

    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        z = self.embed(batch)
        reconstruction = squared_error(z @ self.prototypes.mT, batch.x) / self.d
        predicted = z @ log_probabilities(self.votes).exp()
        target = -(batch.y * (predicted + 1e-8).log()).sum(2).mean(1)
        parity = group_gaps(z, batch.s).abs().sum((1, 2))
        return reconstruction + self.options.target_weight * (target + penalty * parity), z


sweep = partial(sweep_networks, Lfr)
