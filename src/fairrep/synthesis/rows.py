"""A network's raw outputs as encoded rows, and the gradients back. Arrays are as in `passes`."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from fairrep.synthesis.codec import Codec
from fairrep.synthesis.passes import mixed

TEMPERATURE = 1.5

Back = Callable[[np.ndarray], np.ndarray]  # from the gradient of a result to that of its input


class RowHead:
    def __init__(self, codec: Codec) -> None:
        columns = codec.columns.values()
        self.numbers = [one for one in columns if one.numeric]
        self.numeric = len(self.numbers)
        widths = np.array([one.width for one in columns if not one.numeric], dtype=int)
        self.blocks = [slice(*ends) for ends in pairwise([0, *widths.cumsum()])]
        self.owners = np.arange(len(widths)).repeat(widths)  # each category's column
        self.summing = np.eye(len(widths), dtype=np.float32).repeat(widths, axis=1)

    def draw(self, outputs: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, Back]:
        """Ranks, and one category per column by straight-through Gumbel-softmax."""
        ranks, logits = np.tanh(outputs[: self.numeric]), outputs[self.numeric :]
        uniform = random.random((len(logits), 1, logits.shape[2]), np.float32) + 1e-10
        noisy = self._lower_to_peak(logits - np.log(-np.log(uniform)))

        def back(gradient: np.ndarray) -> np.ndarray:
            soft = self._softmax(noisy * (1 / TEMPERATURE))
            pulls = soft * gradient[self.numeric :]
            pulls -= soft * self._totals(pulls)
            pulls *= 1 / TEMPERATURE
            return np.concatenate([gradient[: self.numeric] * (1 - ranks**2), pulls])

        return np.concatenate([ranks, noisy == 0]), back

    def snap(self, rows: np.ndarray) -> np.ndarray:
        """The rows as they are after decoding, so that nothing hides between two real values."""
        snapped = rows.copy()
        for ranks, column in zip(snapped, self.numbers, strict=False):
            ranks[:] = column.middles.take(column.positions_at(ranks))
        return snapped

    def error_gradient(self, outputs: np.ndarray, rows: np.ndarray, rank_sd: float) -> np.ndarray:
        """Of the mean negative log-likelihood of `rows`."""
        ranks = np.tanh(outputs[: self.numeric])
        soft = self._softmax(self._lower_to_peak(outputs[self.numeric :].copy()))
        gradient = np.concatenate([ranks, soft]) - rows
        gradient[: self.numeric] *= (1 - ranks**2) / rank_sd**2
        return gradient / rows.shape[2]

    def _lower_to_peak(self, logits: np.ndarray) -> np.ndarray:
        for block in self.blocks:
            logits[block] -= logits[block].max(0)
        return logits

    def _softmax(self, lowered: np.ndarray) -> np.ndarray:
        weights = np.exp(lowered)
        weights /= self._totals(weights)
        return weights

    def _totals(self, values: np.ndarray) -> np.ndarray:
        """For each category, the sum over its column's."""
        return mixed(self.summing, values).take(self.owners, axis=0)
