"""Logistic and two-layer probes, trained side by side on standardised embeddings."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairrep.core.labels import Attribute
from fairrep.core.parallel import in_parallel
from fairrep.leakage.perceptrons import Perceptrons, softmax
from fairrep.leakage.scaling import standardised

CHUNK_ACTIVATIONS = 50_000  # members share each call until their layers leave the cache
PREDICTED_ROWS = 1024
WARM_UP = 0.1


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
        groups[_plan(design, task)].append(number)
    chunks: list[np.ndarray] = []
    for (widths, batch, _), numbers in groups.items():
        count = math.ceil(len(numbers) * batch * max(widths) / CHUNK_ACTIVATIONS)
        chunks += np.array_split(numbers, min(count, len(numbers)))
    outputs = in_parallel(lambda chunk: _probe(design, [tasks[n] for n in chunk]), chunks)
    found = dict(zip(itertools.chain(*chunks), itertools.chain(*outputs), strict=True))
    return [found[number] for number in range(len(tasks))]


def _plan(design: Design, task: Task) -> tuple[tuple[int, ...], int, int]:
    """The layers' widths, the batch's size and the number of steps."""
    rows, width = task.z.shape
    batch = 256 if rows > 2000 else 128
    steps = int(np.clip(100 * round(rows / batch / 10), *design.steps))
    return (width, *design.hidden, task.labels.classes or 1), batch, steps


def _probe(design: Design, tasks: Sequence[Task]) -> list[list[np.ndarray]]:
    inputs = [standardised(task.z, *task.held_out, dtype=np.float32) for task in tasks]
    network = _train(design, tasks, [z[0] for z in inputs])
    return [[_predict(network, member, z) for z in own[1:]] for member, own in enumerate(inputs)]


def _train(design: Design, tasks: Sequence[Task], inputs: Sequence[np.ndarray]) -> Perceptrons:
    (widths, batch, steps), classes = _plan(design, tasks[0]), tasks[0].labels.classes
    members = [np.random.default_rng(task.seed) for task in tasks]
    network = Perceptrons(widths, members)
    hidden = network.layers(len(tasks), batch)
    counts = np.array([len(z) for z in inputs])
    pairs = zip(inputs, members, strict=True)
    order = np.stack([_batches(len(z), member, batch, steps) for z, member in pairs], 1)
    order += (counts.cumsum() - counts)[:, None]
    pool, labels = _with_ones(inputs), np.concatenate([task.labels.values for task in tasks])
    first_class = np.arange(len(tasks))[:, None] * classes * batch + np.arange(batch)
    # scikit-learn's default penalty, C = 1, beside a loss that is summed over the batch
    penalty = (batch / counts).astype(np.float32)[:, None, None]
    # Adam moves every weight alike, so wide inputs need a lower rate.
    rate = design.rate * min(1.0, (32 / widths[0]) ** 0.5)
    for step, rows in enumerate(order):
        x = pool.take(rows, axis=0).mT
        errors = network.forward(x, hidden)
        if classes:
            softmax(errors).ravel()[first_class + batch * labels[rows]] -= 1
        else:
            errors[:, 0] = 2 * (errors[:, 0] - labels[rows])
        network.backward(x, hidden, errors)
        if not design.hidden:
            network.gradients[0][..., :-1] += penalty * network.weights[0][..., :-1]
        elapsed = (step + 0.5) / steps
        cycle = min(elapsed / WARM_UP, (1 - elapsed) / (1 - WARM_UP))
        network.step(rate * cycle, design.weight_decay)
    return network


def _batches(count: int, random: np.random.Generator, size: int, steps: int) -> np.ndarray:
    """(steps, size) row numbers: shuffled passes over `count` rows."""
    passes = [random.permutation(count) for _ in range(0, steps * size, count)]
    return np.concatenate(passes)[: steps * size].reshape(steps, size)


def _with_ones(parts: Sequence[np.ndarray]) -> np.ndarray:
    """One below the other, with a last column of ones."""
    rows = np.ones((sum(map(len, parts)), parts[0].shape[1] + 1), np.float32)
    np.concatenate(parts, out=rows[:, :-1])
    return rows


def _predict(network: Perceptrons, member: int, z: np.ndarray) -> np.ndarray:
    """Equal rows get equal answers: blocks of one size leave no last rows to round otherwise."""
    size = min(PREDICTED_ROWS, 64 * math.ceil(len(z) / 64))
    rows = _with_ones([z, np.zeros((-len(z) % size, z.shape[1]), np.float32)])
    hidden, outputs = network.layers(1, size), []
    for block in rows.reshape(-1, 1, size, rows.shape[1]):
        (output,) = network.forward(block.mT, hidden, slice(member, member + 1))
        outputs.append(softmax(output) if len(output) > 1 else output)
    return np.hstack(outputs).T[: len(z)]
