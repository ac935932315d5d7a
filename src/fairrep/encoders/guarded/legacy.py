"""The network that files of format 1 hold under the name Guarded. It transforms, and no more."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fairrep.encoders.base import Encoder

CLIP = 2.0


@dataclass(frozen=True)
class Layers:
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


class GuardedNetwork(Encoder):
    """It has no certificate, and a lookup on its output can recover the sensitive attribute."""

    layers_: Layers
    mean_: np.ndarray
    scale_: np.ndarray

    def __init__(
        self,
        max_auc: float = 0.55,
        *,
        n_components: int | None = None,
        hidden: int = 32,
        steps: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_auc = max_auc
        self.n_components = n_components
        self.hidden = hidden
        self.steps = steps
        self.random_state = random_state

    def fit(self, *data: Any, **labels: Any) -> None:
        raise ValueError("an encoder of format 1 cannot be fitted again; fit a new Guarded()")

    def transform(self, X: Any) -> np.ndarray:
        x = self._read_new_rows(X)
        blocks = np.array_split(x, 1 + len(x) // 8192)
        return np.vstack([self.layers_((block - self.mean_) / self.scale_) for block in blocks])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"guarded{k}" for k in range(self.n_components_)], dtype=object)
