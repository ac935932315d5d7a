"""LFR (Zemel et al., 2013): z is a row's soft assignment to `size` prototypes."""

from functools import partial

import torch

from fairrep.core.losses import group_gaps, squared_error
from fairrep.core.networks import BatchedMLP, probabilities
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.training import Examples, Model


class Lfr(Model):
    def build(self) -> None:
        size = self.options.size
        self.prototypes = BatchedMLP([self.d, size], self.members).weights[0]
        self.votes = BatchedMLP([size, self.p], self.members).weights[0]

    def embed(self, batch: Examples) -> torch.Tensor:
        # Minus the squared distance, less ‖x‖², which is the same for every prototype.
        closeness = 2 * self.prototypes.mT @ batch.x.mT - self.prototypes.square().sum(1)[..., None]
        return probabilities(closeness.mT / self.d**0.5)

    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        z = self.embed(batch)
        reconstruction = squared_error(z @ self.prototypes.mT, batch.x) / self.d
        predicted = (probabilities(self.votes).mT @ z.mT).mT
        target = -(batch.y * (predicted + 1e-8).log()).sum(2).mean(1)
        parity = group_gaps(z, batch.s).abs().sum((1, 2))
        return reconstruction + self.options.target_weight * (target + penalty * parity), z


sweep = partial(sweep_networks, Lfr)
