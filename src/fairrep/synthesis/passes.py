"""Networks run forwards and backwards without autograd, which would cost more than they do.

Arrays here and in the games are float32 NumPy arrays of (width, members, rows), so that a table's
column is one block of memory. A `gradient` is that of a member's loss, in the shape of the values.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch.nn import functional
from torch.optim.adam import adam

from fairrep.core.devices import fast_dtype
from fairrep.core.networks import BatchedMLP

FEWEST_ROUNDED_ROWS = 256  # a smaller product does not repay the set-up of bfloat16's
# A float's bits, read as an integer, have its sign; and integers are the faster to clip.
BITS = {torch.float32: torch.int32, torch.bfloat16: torch.int16}

Memory = tuple[float, list[torch.Tensor]]  # Adam's steps, and one member's weights and moments

_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """More gain nothing on networks this small, and stall when the machine is busy."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)


def product_dtype(rows: int) -> torch.dtype:
    """For a step on `rows` rows, those of all members together."""
    return fast_dtype(torch.device("cpu")) if rows >= FEWEST_ROUNDED_ROWS else torch.float32


class Frozen:
    """A network whose ReLUs leak by `slope`. A lone member serves any number.

    A layer is one product: its biases are a last row of weights, which meets a last input of 1.
    """

    def __init__(
        self,
        network: BatchedMLP,
        dtype: torch.dtype = torch.float32,
        *,
        member: int | None = None,
        slope: float = 0.0,
    ) -> None:
        members = slice(None) if member is None else slice(member, member + 1)
        self._use([one[members].to(dtype) for one in _matrices(network)], slope)

    def _use(self, matrices: Sequence[torch.Tensor], slope: float) -> None:
        self.matrices, self.transposed = matrices, [one.mT for one in matrices]
        self.slope, self.dtype, self.members = slope, matrices[0].dtype, len(matrices[0])
        self.buffers: dict[tuple[int, ...], tuple[torch.Tensor, torch.Tensor]] = {}

    def forward(self, x: np.ndarray) -> np.ndarray:
        self.shape, values = x.shape, self._by_member(x)
        if x.shape not in self.buffers:
            with torch.inference_mode(False):  # so that it can be filled in either mode
                ones = torch.ones(self.members, len(x) + 1, values.shape[2], dtype=self.dtype)
                self.buffers[x.shape] = ones, ones[:, :-1]
        with_ones, above_ones = self.buffers[x.shape]
        above_ones.copy_(values)
        return self._outputs(with_ones)

    def again(self) -> np.ndarray:
        """`forward` on the same inputs, which need no second conversion."""
        return self._outputs(self.inputs[0])

    def backward(self, gradient: np.ndarray) -> np.ndarray:
        """From the gradient of the last `forward`'s outputs to that of its inputs."""
        return self._array(torch.bmm(self.matrices[0], self._layer_gradients(gradient)[0]))[:-1]

    def _outputs(self, values: torch.Tensor) -> np.ndarray:
        self.inputs: list[torch.Tensor] = []
        for matrix in self.transposed:
            if self.inputs:
                self._activate(values)
            self.inputs.append(values)
            values = torch.bmm(matrix, values)
        return self._array(values)

    def _layer_gradients(self, gradient: np.ndarray) -> list[torch.Tensor]:
        found = [self._by_member(gradient).to(self.dtype, memory_format=torch.contiguous_format)]
        for matrix, hidden in zip(self.matrices[:0:-1], self.inputs[:0:-1], strict=True):
            found.append(self._times_slopes(torch.bmm(matrix, found[-1]), hidden))
        return found[::-1]

    def _activate(self, values: torch.Tensor) -> None:
        if self.slope:
            functional.leaky_relu_(values, self.slope)
        else:
            values.view(BITS[self.dtype]).relu_()

    def _times_slopes(self, gradient: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
        if self.slope:
            return torch.ops.aten.leaky_relu_backward.grad_input(
                gradient, hidden, self.slope, True, grad_input=gradient
            )
        bits = gradient.view(BITS[self.dtype])
        torch.ops.aten.threshold_backward.grad_input(
            bits, hidden.view(bits.dtype), 0, grad_input=bits
        )
        return gradient

    def _by_member(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array.reshape(len(array), self.members, -1).swapaxes(0, 1))

    def _array(self, tensor: torch.Tensor) -> np.ndarray:
        array = np.empty((tensor.shape[1], *self.shape[1:]), np.float32)
        self._by_member(array).copy_(tensor)
        return array


def _matrices(network: BatchedMLP) -> list[torch.Tensor]:
    """Each layer's weights above its biases. Hidden layers gain a unit that hands on the 1."""
    layers = zip(network.weights, network.biases, strict=True)
    matrices = [torch.cat(layer, 1).detach() for layer in layers]
    for depth, matrix in enumerate(matrices[:-1]):
        matrices[depth] = functional.pad(matrix, (0, 1))
        matrices[depth][:, -1, -1] = 1
    return matrices


class Learner(Frozen):
    """Trains `network` in place with Adam. Only the products are in `dtype`, not the weights.

    `l2` times the squared weights is added to the loss; `weight_decay` is AdamW's.
    """

    def __init__(
        self,
        network: BatchedMLP,
        rate: float,
        dtype: torch.dtype = torch.float32,
        *,
        slope: float = 0.0,
        momentum: float = 0.9,
        l2: float = 0.0,
        weight_decay: float = 0.0,
    ) -> None:
        self.rate, self.momentum, self.l2, self.weight_decay = rate, momentum, l2, weight_decay
        # All layers lie in one vector, so that a step or a rounding is one call.
        matrices = _matrices(network)
        self.shapes = [one.shape for one in matrices]
        self.vector = torch.cat([one.flatten() for one in matrices])
        self.gradient, self.means, self.squares, self.penalised = torch.zeros(4, len(self.vector))
        self.steps = torch.zeros(())
        self.rounded, self.rounded_gradient = self.vector.to(dtype), self.gradient.to(dtype)
        self._use(self._parts(self.rounded), slope)
        self.gradient_parts = self._parts(self.rounded_gradient)
        self.held: list[tuple[torch.Tensor, torch.Tensor]] = []
        parts = self._parts(self.vector), self._parts(self.penalised)
        for weight, bias, part, mask in zip(network.weights, network.biases, *parts, strict=True):
            width = weight.shape[2]
            weight.data, bias.data = part[:, :-1, :width], part[:, -1:, :width]
            mask[:, :-1, :width] = 1
        for part in parts[0][:-1]:
            self.hold(part[..., -1])

    def hold(self, weights: torch.Tensor) -> None:
        """Keep this piece of the network's weights as it is."""
        self.held.append((weights.detach(), weights.detach().clone()))

    def learn(self, gradient: np.ndarray, scale: float = 1.0) -> None:
        """A step at `scale` times the rate, from the gradient of the last `forward`'s outputs."""
        for depth, found in enumerate(self._layer_gradients(gradient)):
            torch.bmm(self.inputs[depth], found.mT, out=self.gradient_parts[depth])
        self.gradient.copy_(self.rounded_gradient)
        if self.l2:
            self.gradient.addcmul_(self.vector, self.penalised, value=2 * self.l2)
        adam(
            [self.vector],
            [self.gradient],
            [self.means],
            [self.squares],
            [],
            [self.steps],
            fused=True,
            decoupled_weight_decay=True,
            amsgrad=False,
            beta1=self.momentum,
            beta2=0.99,
            lr=self.rate * scale,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for weights, values in self.held:
            weights.copy_(values)
        self.round_weights()

    def round_weights(self) -> None:
        """After any change to the network's weights."""
        self.rounded.copy_(self.vector)

    def remember(self, member: int) -> Memory:
        return float(self.steps), [part[member].clone() for part in self._learned()]

    def recall(self, member: int, memory: Memory) -> None:
        self.steps.fill_(memory[0])
        for part, saved in zip(self._learned(), memory[1], strict=True):
            part[member] = saved
        self.round_weights()

    def _learned(self) -> list[torch.Tensor]:
        return [
            part for one in (self.vector, self.means, self.squares) for part in self._parts(one)
        ]

    def _parts(self, vector: torch.Tensor) -> list[torch.Tensor]:
        parts = vector.split([shape.numel() for shape in self.shapes])
        return [part.view(shape) for part, shape in zip(parts, self.shapes, strict=True)]


class Mixing:
    """The passes of a product with a constant matrix of (inputs, outputs)."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix.astype(np.float32)
        self.same = np.array_equal(matrix, np.eye(len(matrix)))

    def forward(self, x: np.ndarray) -> np.ndarray:
        return x if self.same else mixed(self.matrix.T, x)

    def backward(self, gradient: np.ndarray) -> np.ndarray:
        return gradient if self.same else mixed(self.matrix, gradient)


def mixed(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    _, members, rows = values.shape
    return (matrix @ values.reshape(-1, members * rows)).reshape(-1, members, rows)


def columns_first(rows: np.ndarray) -> np.ndarray:
    """From (members, rows, width), or one member's (rows, width)."""
    return np.ascontiguousarray(rows.reshape(-1, *rows.shape[-2:]).transpose(2, 0, 1), np.float32)


def normal_noise(width: int, like: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The same for every member, so that a member does not depend on the others."""
    noise = random.standard_normal((width, 1, like.shape[2]), np.float32)
    return noise.repeat(like.shape[1], axis=1)


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(0))
    return weights / weights.sum(0)


def balanced_gradient(logits: np.ndarray, one_hot: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Of the mean cross-entropy, with all classes weighted alike."""
    weights = one_hot / (len(shares) * logits.shape[2] * shares)[:, None, None]
    return softmax(logits) * weights.sum(0) - weights
