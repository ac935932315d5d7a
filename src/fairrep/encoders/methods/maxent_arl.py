"""MaxEnt-ARL (Roy and Boddeti, 2019): the encoder raises the entropy of the adversary's guess."""

from functools import partial

import torch

from fairrep.core.networks import log_probabilities
from fairrep.encoders.adversarial import AdversarialModel
from fairrep.encoders.network_sweep import sweep_networks


class MaxEntArl(AdversarialModel):
    def leak(self, logits: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
        guess = log_probabilities(logits)
        return (guess.exp() * guess).sum(2).mean(1)


sweep = partial(sweep_networks, MaxEntArl)
