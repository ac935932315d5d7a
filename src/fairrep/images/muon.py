"""Muon (Jordan et al., 2024) for convolutions that are followed by batch norm.

torch.optim.Muon takes matrices only, one at a time. Here filters of one shape share a batched
product, which matters with 109 small layers.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch


class ConvMuon(torch.optim.Optimizer):
    """Orthogonalised momentum steps. Filters keep a fixed norm, so `lr` is a relative step."""

    def __init__(self, filters: Iterable[torch.Tensor], lr: float, momentum: float = 0.7) -> None:
        by_shape = defaultdict(list)
        for weight in filters:
            by_shape[weight.shape].append(weight)
        groups = [{"params": weights} for weights in by_shape.values()]
        super().__init__(groups, {"lr": lr, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: None = None) -> Any:  # type: ignore[override]
        for group in self.param_groups:
            filters = group["params"]
            gradient = torch.stack([weight.grad.flatten(1) for weight in filters])
            velocity = self.state[filters[0]].setdefault("velocity", torch.zeros_like(gradient))
            velocity.mul_(group["momentum"]).add_(gradient)
            direction = _orthogonalise(gradient.add_(velocity, alpha=group["momentum"]))
            for weight, update in zip(filters, direction, strict=True):
                weight.mul_(len(weight) ** 0.5 / weight.norm())
                weight.sub_(update.view(weight.shape), alpha=group["lr"])


def _orthogonalise(matrices: torch.Tensor) -> torch.Tensor:
    """Push every singular value towards 1 by Newton–Schulz iteration."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(4):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x
