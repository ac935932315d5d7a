"""Many small networks trained side by side, as one batched product.

Every tensor's first axis counts the *members*. Summing the members' losses and taking one Adam
step trains each as if it were alone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import nn
from torch.optim.adam import adam

WARM_UP = 0.1
NARROW = 16  # values a row: up to here, passes over a tensor are vectorised only along its rows


def generators(seeds: Iterable[int]) -> list[torch.Generator]:
    return [torch.Generator().manual_seed(int(seed)) for seed in seeds]


@contextmanager
def quick_products() -> Iterator[None]:
    """On AMD's AVX-512 processors, float32 products that are twice as fast and no less exact.

    Allowing bfloat16 sends them to oneDNN in place of MKL, and without AMX it stays in float32.
    """
    has: dict[str, bool] = getattr(
        torch.cpu, "get_capabilities", dict
    )()  # an older torch cannot say
    before = torch.get_float32_matmul_precision()
    if has.get("avx512_bf16") and not has.get("amx_bf16"):
        torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


class BatchedMLP(nn.Module):
    """One perceptron per generator: (members, rows, widths[0]) to (members, rows, widths[-1])."""

    def __init__(
        self,
        widths: Sequence[int],
        members: Sequence[torch.Generator],
        activation: Callable[[torch.Tensor], torch.Tensor] = torch.relu_,
    ) -> None:
        super().__init__()
        self.activation = activation
        self.weights = nn.ParameterList()
        self.biases = nn.ParameterList()
        for inputs, outputs in zip(widths, widths[1:], strict=False):
            draws = torch.stack([torch.rand(inputs + 1, outputs, generator=g) for g in members])
            draws = (2 * draws - 1) / inputs**0.5
            self.weights.append(nn.Parameter(draws[:, 1:].clone()))
            self.biases.append(nn.Parameter(draws[:, :1].clone()))

    def forward(self, x: torch.Tensor, member: int | None = None) -> torch.Tensor:
        """With `member`, `x` is (1, rows, width) and goes through that network alone."""
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if member is not None:
                weight, bias = weight[member : member + 1], bias[member : member + 1]
            x = torch.bmm(self.activation(x) if depth else x, weight).add_(bias)
        return x


class NarrowMLP(nn.Module):
    """A `BatchedMLP` of few outputs, computed transposed so that they come `along_rows`."""

    def __init__(self, widths: Sequence[int], members: Sequence[torch.Generator]) -> None:
        super().__init__()
        plain = BatchedMLP(widths, members)
        self.weights, self.biases = (
            nn.ParameterList(values.detach().mT.contiguous() for values in layers)
            for layers in (plain.weights, plain.biases)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.mT
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = torch.bmm(weight, x.relu_() if depth else x).add_(bias)
        return x.mT


def perceptrons(widths: Sequence[int], members: Sequence[torch.Generator]) -> nn.Module:
    return (NarrowMLP if widths[-1] <= NARROW else BatchedMLP)(widths, members)


def along_rows(values: torch.Tensor) -> torch.Tensor:
    """The same (…, rows, width) values. If they are narrow, each column lies together in memory."""
    return values.mT.contiguous().mT if values.shape[-1] <= NARROW else values.contiguous()


class Adam:
    """torch's fused AdamW step, without the optimiser class whose set-up costs seconds a job."""

    def __init__(
        self,
        parameters: Iterable[torch.Tensor],
        rate: float,
        *,
        betas: tuple[float, float] = (0.9, 0.99),
        weight_decay: float = 0.0,
    ) -> None:
        self.parameters = list(parameters)
        self.rate, self.betas, self.weight_decay = rate, betas, weight_decay
        self.means = [torch.zeros_like(weight) for weight in self.parameters]
        self.squares = [torch.zeros_like(weight) for weight in self.parameters]
        self.steps = [torch.zeros((), device=weight.device) for weight in self.parameters]

    def minimise(
        self, loss: torch.Tensor, slope: torch.Tensor | None = None, *, scale: float = 1.0
    ) -> None:
        """One step down the sum of `loss`, at `scale` times the rate. Nothing else is touched.

        With `slope`, `loss` is any output, and `slope` the gradient there of the real loss.
        """
        gradients = torch.autograd.grad(
            loss.sum() if slope is None else loss,
            self.parameters,
            slope,
            retain_graph=True,  # an opponent may step from the same outputs
            materialize_grads=True,
        )
        with torch.no_grad():
            adam(
                self.parameters,
                [gradient.contiguous() for gradient in gradients],
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=self.betas[0],
                beta2=self.betas[1],
                lr=self.rate * scale,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )


def one_cycle(elapsed: float, warm_up: float = WARM_UP) -> float:
    """The learning rate's factor once the share `elapsed` of training is done."""
    return min(elapsed / warm_up, (1 - elapsed) / (1 - warm_up))


def batch_rows(
    counts: Sequence[int], size: int, steps: int, members: Sequence[torch.Generator]
) -> torch.Tensor:
    """(steps, members, size) row numbers: shuffled passes over each member's `count` rows."""
    orders = []
    for count, generator in zip(counts, members, strict=True):
        passes = [torch.randperm(count, generator=generator) for _ in range(0, steps * size, count)]
        orders.append(torch.cat(passes)[: steps * size].view(steps, size).int())
    return torch.stack(orders, dim=1)


def cross_entropy(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Each member's mean loss, from (members, rows, classes) and (members, rows)."""
    return -log_probabilities(logits).gather(2, labels[..., None]).mean((1, 2))


def log_probabilities(logits: torch.Tensor) -> torch.Tensor:
    # A softmax over a short last axis is not vectorised, and would cost more than the network.
    return logits.mT.log_softmax(1).mT if logits.shape[2] <= NARROW else logits.log_softmax(2)


def probabilities(logits: torch.Tensor) -> torch.Tensor:
    return logits.mT.softmax(1).mT if logits.shape[2] <= NARROW else logits.softmax(2)
