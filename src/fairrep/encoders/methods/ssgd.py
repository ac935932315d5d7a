"""SSGD: SARL's objective and linear players, by simultaneous gradient steps."""

from collections.abc import Iterator

import numpy as np
import torch

from fairrep.core.losses import squared_error, standardise
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.sweep import Embedding, Grid, Splits
from fairrep.encoders.training import Examples, Model


class Ssgd(Model):
    def build(self) -> None:
        self.encoder = self.linear(self.d, self.options.size)
        self.predictor = self.linear(self.options.size, self.p)
        self.adversary = self.linear(self.options.size, self.q)

    def loss(self, batch: Examples, penalty: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        z = standardise(self.embed(batch))
        j_y = squared_error(self.predictor(z), batch.y)
        return (1 - penalty) * j_y - penalty * self.adversary_loss(z, batch), z

    def adversary_loss(self, z: torch.Tensor, batch: Examples) -> torch.Tensor:
        return squared_error(self.get_submodule("adversary")(z), batch.s)


def sweep(splits: Splits, grid: Grid) -> Iterator[Embedding]:
    """Notes how far each run's objective, with both players refitted, is above the optimum."""
    codes = {
        number: (split.y_classes["train"].values, split.s_classes["train"].values)
        for number, split in splits.items()
    }
    paths = {
        number: SARL(0.0, ridge=0).fit(splits[number].train.x, y, sensitive_features=s).path_
        for number, (y, s) in codes.items()
    }
    for embedding in sweep_networks(Ssgd, splits, grid):
        if embedding.parts:
            lam = embedding.setting["penalty"]
            j_y, j_s = (
                _least_loss(embedding.parts["train"], one) for one in codes[embedding.split]
            )
            best = paths[embedding.split].at(lam)
            gap = (1 - lam) * (j_y - best.j_y) - lam * (j_s - best.j_s)
            embedding.notes = {"j_y": j_y, "j_s": j_s, "objective_gap": gap}
        yield embedding


def _least_loss(z: np.ndarray, labels: np.ndarray) -> float:
    """The mean squared error of the best linear prediction of the one-hot labels."""
    basis, values, _ = np.linalg.svd(z - z.mean(0, dtype=np.float64), full_matrices=False)
    sums = np.zeros((labels.max() + 1, len(values)))
    np.add.at(sums, labels, basis)
    explained = np.sum(sums[:, values > 1e-5 * values[0]] ** 2) / len(z)
    return float(1 - np.sum((np.bincount(labels) / len(z)) ** 2) - explained)
