"""Terms of the networks' losses. Tensors are (members, rows, width), as in `networks`."""

from typing import Any

import torch
from torch import nn

from fairrep.core.networks import log_probabilities, probabilities


def log_loss(logits: torch.Tensor, one_hot: torch.Tensor) -> torch.Tensor:
    return -(log_probabilities(logits) * one_hot).sum((1, 2)) / logits.shape[1]


def log_loss_slope(logits: torch.Tensor, one_hot: torch.Tensor) -> torch.Tensor:
    """The gradient of `log_loss` in the logits, in half of autograd's passes."""
    return probabilities(logits.detach()).sub_(one_hot).mul_(1 / logits.shape[1])


def squared_error(predicted: torch.Tensor, actual: torch.Tensor) -> torch.Tensor:
    """Overwrites `predicted`: a fresh tensor of its size would cost as much as computing it."""
    return _SumOfSquares.apply(predicted.sub_(actual)) / predicted.shape[1]


class _SumOfSquares(torch.autograd.Function):
    """Per member. Autograd's own gradient takes four passes over the values, and this one."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(values)
        return torch.linalg.vector_norm(values, dim=(1, 2)).square()

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> torch.Tensor:
        return context.saved_tensors[0].mul_(2 * slope[:, None, None])


def standardise(z: torch.Tensor) -> torch.Tensor:
    """Over the batch, so that an encoder gains nothing by shrinking or shifting z."""
    rows = z.mT.contiguous()
    return nn.functional.layer_norm(rows, rows.shape[2:], eps=1e-8).mT


def group_gaps(values: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
    """(members, groups, width): each group's mean less the batch's; zero for an absent group."""
    return _contrasts(s) @ values


def fourier_discrepancy(angles: torch.Tensor, s: torch.Tensor) -> torch.Tensor:
    """Per member, the squared `group_gaps` of the cosines and sines, per frequency."""
    return _WaveGaps.apply(angles, _contrasts(s)) / angles.shape[2]


def _contrasts(s: torch.Tensor) -> torch.Tensor:
    counts = s.mT.sum(2, keepdim=True)
    return (s.mT - counts / s.shape[1]) / counts.clamp(min=1)


class _WaveGaps(torch.autograd.Function):
    """Autograd would compute every cosine and sine again for the gradient."""

    @staticmethod
    def forward(context: Any, angles: torch.Tensor, contrasts: torch.Tensor) -> torch.Tensor:
        cos, sin = angles.cos(), angles.sin()
        cos_gaps, sin_gaps = contrasts @ cos, contrasts @ sin
        context.save_for_backward(contrasts, cos, sin, cos_gaps, sin_gaps)
        return (cos_gaps.square() + sin_gaps.square()).sum((1, 2))

    @staticmethod
    def backward(context: Any, slope: torch.Tensor) -> tuple[torch.Tensor, None]:
        contrasts, cos, sin, cos_gaps, sin_gaps = context.saved_tensors
        back = contrasts.mT * (2 * slope[:, None, None])
        return (back @ sin_gaps).mul_(cos).addcmul_(back @ cos_gaps, sin, value=-1), None
