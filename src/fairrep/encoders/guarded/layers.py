"""A trained Guarded network in NumPy, so that using one does not wait for torch to load."""

from dataclasses import dataclass

import numpy as np

CLIP = 2.0  # rows pushed to the edge get the very same z, so nothing can tell them apart


@dataclass(frozen=True)
class Layers:
    """A trained network in NumPy: z = x·skip + relu(x·inner + bias)·outer + offset, clipped."""

    skip: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray
    offset: np.ndarray
    head: np.ndarray
    head_bias: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        z = x @ self.skip + np.maximum(x @ self.inner + self.bias, 0) @ self.outer + self.offset
        return z.clip(-CLIP, CLIP)

    def predict(self, z: np.ndarray) -> np.ndarray:
        """The targets' logits or values, by the head that was trained with the network."""
        return (z - z.mean(0)) / (z.std(0) + 1e-12) @ self.head + self.head_bias
