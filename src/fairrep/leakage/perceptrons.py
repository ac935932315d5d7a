"""Small perceptrons side by side, with their gradients written out.

At this size NumPy is faster than torch, and spares each job and command seconds of imports.
Arrays are (members, units, rows): sums over a few classes are far faster along that axis.
"""

import itertools
from collections.abc import Sequence
from functools import cache

import numpy as np

BETAS = 0.9, 0.99
LOWEST_LOGIT = -60  # below the highest; less would give denormal numbers, which are slow


class Perceptrons:
    """One per generator. A layer's last column is its bias, and meets a row of ones."""

    def __init__(self, widths: Sequence[int], members: Sequence[np.random.Generator]) -> None:
        shapes = [(outputs, inputs + 1) for inputs, outputs in itertools.pairwise(widths)]
        ends = np.cumsum([len(members) * rows * columns for rows, columns in shapes])
        # Flat, so that a step of Adam is a few calls for all layers and members.
        self._values, self._gradient, self._mean, self._square = np.zeros((4, ends[-1]), np.float32)
        self.weights, self.gradients = (
            [
                part.reshape(-1, *shape)
                for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)
            ]
            for flat in (self._values, self._gradient)
        )
        for weights, shape, inputs in zip(self.weights, shapes, widths, strict=False):
            weights[:] = [random.uniform(-1, 1, shape) / inputs**0.5 for random in members]
        self._steps = 0

    def layers(self, members: int, rows: int) -> list[np.ndarray]:
        """Room for the hidden layers' values."""
        return [np.ones((members, one.shape[2], rows), np.float32) for one in self.weights[1:]]

    def forward(
        self, x: np.ndarray, hidden: Sequence[np.ndarray], members: slice = slice(None)
    ) -> np.ndarray:
        """The outputs for `x`, whose last unit is 1. It fills `hidden`."""
        for weights, layer in zip(self.weights, hidden, strict=False):
            np.matmul(weights[members], x, out=layer[:, :-1])
            x = np.maximum(layer, _zeros(layer.shape[1:]), out=layer)
        return self.weights[-1][members] @ x

    def backward(self, x: np.ndarray, hidden: Sequence[np.ndarray], errors: np.ndarray) -> None:
        """Fill `gradients`, from the loss's gradient at the outputs."""
        for depth in range(len(hidden), 0, -1):
            layer = hidden[depth - 1]
            np.matmul(errors, layer.mT, out=self.gradients[depth])
            errors = self.weights[depth][..., :-1].mT @ errors
            errors *= layer[:, :-1] > 0
        np.matmul(errors, x.mT, out=self.gradients[0])

    def step(self, rate: float, weight_decay: float) -> None:
        """AdamW. It overwrites `gradients`."""
        self._steps += 1
        # The moments are kept as plain decaying sums, and scaled when they are used.
        first, second = ((1 - beta) / (1 - beta**self._steps) for beta in BETAS)
        change = self._gradient
        self._mean *= BETAS[0]
        self._mean += change
        self._square *= BETAS[1]
        self._square += np.square(change, out=change)
        np.sqrt(self._square, out=change)
        change += 1e-8 / second**0.5
        np.divide(self._mean, change, out=change)
        change *= rate * first / second**0.5
        self._values *= 1 - rate * weight_decay
        self._values -= change


@cache
def _zeros(shape: tuple[int, ...]) -> np.ndarray:
    """NumPy's maximum is five times as fast against an array as against a number."""
    return np.zeros(shape, np.float32)


def softmax(logits: np.ndarray) -> np.ndarray:
    """In place, over the last axis but one."""
    logits -= logits.max(-2, keepdims=True)
    np.exp(logits.clip(LOWEST_LOGIT, 0, out=logits), out=logits)
    logits /= logits.sum(-2, keepdims=True)
    return logits
