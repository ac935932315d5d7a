"""Fitting the column network by maximum likelihood, in NumPy, so that it needs no torch."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from fairrep.synthesis.columns.network import Network

UNITS, BATCH, RATE, WARM_UP = 128, 256, 0.01, 30
EPOCHS, FEWEST_STEPS, MOST_STEPS = 20, 600, 3000
PRIOR = 20.0  # the weights' precision; what they learn of noise comes out as a leak on new rows
# A bin of a number has weights of its own in proportion to its rows, beside the smooth ones.
OWN_SCALE, LEAST_OWN_SCALE, SMOOTH_SCALE, BUMPS = 4.0, 0.12, 1.5, 6


def train(
    bins: np.ndarray,
    sizes: Sequence[int],
    ranked: Sequence[int],
    seed: int,
    steps: int | None = None,
) -> Network:
    """`bins` is (columns, rows). Of each column's bins, the first `ranked` are in order."""
    random, rows = np.random.default_rng(seed), bins.shape[1]
    counts = [np.bincount(one, minlength=size) + 0.1 for one, size in zip(bins, sizes, strict=True)]
    shares = [one / one.sum() for one in counts]
    parts = list(map(_basis, shares, ranked, strict=True))
    basis = sparse.csr_array(sparse.block_diag(parts), dtype=np.float32)
    transposed, width = basis.T.tocsr(), basis.shape[1]
    usual = np.log(np.concatenate(shares), dtype=np.float32)
    weights = np.zeros((2 * width + len(sizes), UNITS), dtype=np.float32)
    weights[:width] = 0.1 * random.standard_normal((width, UNITS))
    offsets = np.zeros(width, dtype=np.float32)

    def network() -> Network:
        inputs, outputs, thresholds = np.split(weights, [width, 2 * width])
        parts = basis @ inputs, thresholds, basis @ outputs, usual + basis @ offsets
        return Network(list(sizes), *parts)

    batch = min(BATCH, rows)
    steps = steps or int(np.clip(EPOCHS * rows / batch, FEWEST_STEPS, MOST_STEPS))
    epochs = math.ceil(steps * batch / rows)
    order = np.concatenate([random.permutation(rows) for _ in range(epochs)])
    moments = [np.zeros((2, *one.shape), dtype=np.float32) for one in (weights, offsets)]
    for step, chosen in enumerate(order[: steps * batch].reshape(steps, batch)):
        slopes = gradients(network(), bins[:, chosen])
        stacked = [transposed @ slopes.inputs, transposed @ slopes.outputs, slopes.thresholds]
        rate = RATE * min(1, (step + 1) / WARM_UP, 1.5 * (1 - step / steps))
        _adam(weights, np.vstack(stacked) + PRIOR / rows * weights, moments[0], rate, step)
        _adam(offsets, transposed @ slopes.offsets, moments[1], rate, step)
    return network()


def gradients(network: Network, bins: np.ndarray) -> Network:
    """Of the rows' mean negative log-likelihood, each in the place of its weight.

    Where it can, a call covers all columns: two trainings wait for each other between calls.
    """
    columns, rows = bins.shape
    cells = network.starts[:-1, None] + bins
    states = network.inputs[np.roll(cells, 1, axis=0)]  # what the column before adds
    states[0] = 0
    for column in range(2, columns):
        states[column] += states[column - 1]
    hidden = network.hidden(np.arange(columns)[:, None], states)
    errors = np.concatenate([network.read(column, one) for column, one in enumerate(hidden)])
    errors[cells, np.arange(rows)] -= 1
    errors /= rows
    outputs, back = np.empty_like(network.outputs), states
    for column, span in enumerate(map(network.span, range(columns))):
        np.matmul(errors[span], hidden[column], out=outputs[span])
        np.matmul(errors[span].T, network.outputs[span], out=back[column])
    back *= hidden != 0
    thresholds = np.ones(rows, dtype=back.dtype) @ back
    for column in range(columns - 2, 0, -1):  # a cell reaches every later column
        back[column] += back[column + 1]
    earlier = cells[:-1].ravel()
    entries = np.ones(len(earlier), dtype=back.dtype), earlier, np.arange(len(earlier) + 1)
    owners = sparse.csc_array(entries, (len(errors), len(earlier)))
    inputs = owners @ back[1:].reshape(len(earlier), back.shape[2])
    return Network(network.sizes, inputs, thresholds, outputs, errors.sum(1))


def _adam(
    values: np.ndarray, slope: np.ndarray, moments: np.ndarray, rate: float, step: int
) -> None:
    mean, square = moments
    mean += 0.1 * (slope - mean)
    square += 0.01 * (slope * slope - square)
    values -= rate * math.sqrt(1 - 0.99 ** (step + 1)) * mean / (np.sqrt(square) + 1e-7)


def _basis(shares: np.ndarray, ranked: int) -> sparse.csr_array:
    """(bins, features): each bin alone and, for numbers, smooth curves along their order."""
    if ranked < 3:
        return sparse.eye_array(len(shares), format="csr")
    own, smooth = np.ones(len(shares)), np.zeros((len(shares), 2 + BUMPS))
    within = shares[:ranked] / shares[:ranked].sum()
    own[:ranked] = np.clip(OWN_SCALE * within, LEAST_OWN_SCALE, 1)
    z = ndtri(within.cumsum() - within / 2)
    bumps = np.exp(-np.square((z[:, None] - np.linspace(-2, 2, BUMPS)) / 0.8) / 2)
    smooth[:ranked] = SMOOTH_SCALE * np.column_stack([z, (z**2 - 1) / 4, bumps / 2])
    return sparse.csr_array(np.hstack([np.diag(own), smooth]))
