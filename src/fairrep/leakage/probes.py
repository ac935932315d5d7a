"""Logistic and two-layer probes, trained side by side on standardised embeddings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from fairrep.core.labels import Attribute
from fairrep.core.networks import (
    Adam,
    BatchedMLP,
    batch_rows,
    cross_entropy,
    generators,
    log_probabilities,
    one_cycle,
)

CHUNK_ACTIVATIONS = 400_000  # members share a product until a layer's output leaves the cache
PREDICTED_ROWS = 4096


@dataclass(frozen=True)
class Design:
    hidden: tuple[int, ...]
    rate: float
    weight_decay: float
    steps: tuple[int, int]  # fewest and most; in between, about ten passes over the rows


DESIGNS = {
    "logistic": Design((), rate=0.1, weight_decay=0.0, steps=(100, 400)),
    "mlp": Design((64, 64), rate=0.01, weight_decay=0.1, steps=(100, 1200)),
}


@dataclass(frozen=True)
class Task:
    """Learn `labels` from `z`, then predict on each of `held_out`."""

    z: np.ndarray
    labels: Attribute
    held_out: Sequence[np.ndarray]
    seed: int


def run_probes(kind: str, tasks: Sequence[Task]) -> list[list[np.ndarray]]:
    """Per task and held-out set, (n, classes) probabilities, or (n, 1) values of a quantity.

    A probe depends on its own task and seed alone, not on those that it is trained beside.
    """
    design = DESIGNS[kind]
    groups = defaultdict(list)
    for number, task in enumerate(tasks):
        rows, width = task.z.shape
        batch = 256 if rows > 2000 else 128
        steps = int(np.clip(100 * round(rows / batch / 10), *design.steps))
        groups[8 * math.ceil(width / 8), task.labels.classes, batch, steps].append(number)
    predictions: list[list[np.ndarray]] = [[] for _ in tasks]
    for (width, classes, batch, steps), numbers in groups.items():
        widths = (width, *design.hidden, classes or 1)
        chunks = math.ceil(len(numbers) * batch * max(widths) / CHUNK_ACTIVATIONS)
        for chunk in np.array_split(numbers, min(chunks, len(numbers))):
            together = [tasks[number] for number in chunk]
            inputs = [_standardised(task, width) for task in together]
            network = _train(together, [z[0] for z in inputs], design, widths, batch, steps)
            for member, number in enumerate(chunk):
                predictions[number] = [_predict(network, member, z) for z in inputs[member][1:]]
    return predictions


def _standardised(task: Task, width: int) -> list[torch.Tensor]:
    """Training and held-out rows at unit spread, so that shrinking z hides nothing."""
    mean, spread = task.z.mean(0, dtype=np.float64), task.z.std(0, dtype=np.float64)
    spread[np.ptp(task.z, axis=0) == 0] = np.inf
    padded = []
    for z in (task.z, *task.held_out):
        padded.append(torch.zeros(len(z), width))
        padded[-1].numpy()[:, : z.shape[1]] = (z - mean) / spread
    return padded


def _train(
    tasks: Sequence[Task],
    inputs: Sequence[torch.Tensor],
    design: Design,
    widths: Sequence[int],
    batch: int,
    steps: int,
) -> BatchedMLP:
    members = generators(task.seed for task in tasks)
    network = BatchedMLP(widths, members)
    counts = torch.tensor([len(z) for z in inputs])
    pool = torch.cat(list(inputs))
    labels = torch.from_numpy(np.concatenate([task.labels.values for task in tasks]))
    order = batch_rows(counts.tolist(), batch, steps, members)
    order += (counts.cumsum(0) - counts)[:, None]
    # Adam moves every weight alike, so wide inputs need a lower rate.
    rate = design.rate * min(1.0, (32 / widths[0]) ** 0.5)
    optimiser = Adam(network.parameters(), rate, weight_decay=design.weight_decay)
    for step, rows in enumerate(order):
        outputs = network(pool.index_select(0, rows.flatten()).view(*rows.shape, -1))
        if tasks[0].labels.classes:
            loss = cross_entropy(outputs, labels[rows])
        else:
            loss = (outputs[..., 0] - labels[rows]).square().mean(1)
        if not design.hidden:  # scikit-learn's default penalty, C = 1
            loss = loss + network.weights[0].square().sum((1, 2)) / (2 * counts)
        optimiser.minimise(loss, one_cycle((step + 0.5) / steps))
    return network


@torch.no_grad()
def _predict(network: BatchedMLP, member: int, z: torch.Tensor) -> np.ndarray:
    outputs = torch.cat([network(block[None], member) for block in z.split(PREDICTED_ROWS)], dim=1)
    if outputs.shape[2] > 1:
        outputs = log_probabilities(outputs).exp()
    return outputs[0].numpy()
