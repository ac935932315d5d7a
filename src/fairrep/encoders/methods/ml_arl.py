"""ML-ARL (Xie et al., 2017): the encoder raises a trained adversary's cross-entropy."""

from functools import partial

import torch

from fairrep.core.losses import log_loss
from fairrep.encoders.adversarial import AdversarialModel
from fairrep.encoders.network_sweep import sweep_networks


class MlArl(AdversarialModel):
    def leak(self, logits: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
        return -log_loss(logits, s)


sweep = partial(sweep_networks, MlArl)
