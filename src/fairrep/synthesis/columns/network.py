"""P(a column's bin | the earlier columns' bins), for all columns in one small network.

Each earlier cell adds a vector to a running state, from which the next column's logits are read
(NADE; Larochelle and Murray, 2011).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

LINEAR_UNITS = 32  # that are not rectified, so that linear relations need no learning of bends


@dataclass(frozen=True)
class Network:
    sizes: list[int]  # each column's number of bins
    inputs: np.ndarray  # (all bins, units): what a cell adds to the state
    thresholds: np.ndarray  # (columns, units)
    outputs: np.ndarray  # (all bins, units)
    offsets: np.ndarray  # (all bins,)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.sizes)])

    def span(self, column: int) -> slice:
        return slice(self.starts[column], self.starts[column + 1])

    def empty_state(self, rows: int) -> np.ndarray:
        return np.zeros((rows, self.inputs.shape[1]), dtype=self.inputs.dtype)

    def added(self, column: int, bins: np.ndarray) -> np.ndarray:
        return self.inputs[self.starts[column] + bins]

    def hidden(self, column: int | np.ndarray, state: np.ndarray) -> np.ndarray:
        hidden = state + self.thresholds[column]
        return np.maximum(hidden, self._floor, out=hidden)

    def read(self, column: int, hidden: np.ndarray) -> np.ndarray:
        """(bins, rows) probabilities."""
        own = self.span(column)
        logits = self.outputs[own] @ hidden.T
        logits += self.offsets[own, None]
        logits -= logits.max(0)
        weights = np.exp(np.maximum(logits, -30, out=logits), out=logits)
        weights /= weights.sum(0)
        return weights

    def predict(self, column: int, state: np.ndarray) -> np.ndarray:
        return self.read(column, self.hidden(column, state))

    @cached_property
    def _floor(self) -> np.ndarray:
        units = np.arange(self.inputs.shape[1])
        return np.where(units < LINEAR_UNITS, -np.inf, 0).astype(np.float32)
