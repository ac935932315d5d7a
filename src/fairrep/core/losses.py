"""Terms of the networks' losses. Tensors are (members, rows, width), as in `networks`."""

from typing import Any

import torch
from torch import nn

from fairrep.core.networks import log_probabilities


def log_loss(logits: torch.Tensor, one_hot: torch.Tensor) -> torch.Tensor:
    return -(log_probabilities(logits) * one_hot).sum((1, 2)) / logits.shape[1]


def squared_error(predicted: torch.Tensor, actual: torch.Tensor) -> torch.Tensor:
    return _SumOfSquares.apply(predicted - actual) / predicted.shape[1]


class _SumOfSquares(torch.autograd.Function):
    """Per member. Autograd's own gradient takes four passes over the values, and this one."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(values)
        return torch.linalg.vector_norm(values, dim=(1, 2)).square()

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> torch.Tensor:
        return context.saved_tensors[0] * (2 * slope[:, None, None])


def standardise(z: torch.Tensor) -> torch.Tensor:
    """Over the batch, so that an encoder gains nothing by shrinking or shifting z."""
    rows = z.mT.contiguous()
    return nn.functional.layer_norm(rows, rows.shape[2:], eps=1e-8).mT


def group_gaps(values: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
    """(members, groups, width): each group's mean less the batch's; zero for an absent group."""
    return s.mT @ (values - values.mean(1, keepdim=True)) / s.sum(1).clamp(min=1)[..., None]
