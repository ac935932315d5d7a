"""A measured value with a 95% interval that covers both the seeds and the test rows.

An estimate carries draws of its own error, so differences, means and extremes get intervals too.
"""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

DRAWS = 20_000
TAIL = 0.025


@dataclass(frozen=True, eq=False)
class Estimate:
    value: float
    draws: np.ndarray

    @property
    def low(self) -> float:
        return min(self.value, float(np.quantile(self.draws, TAIL)))

    @property
    def high(self) -> float:
        return max(self.value, float(np.quantile(self.draws, 1 - TAIL)))

    def __add__(self, other: Estimate | float) -> Estimate:
        other = other if isinstance(other, Estimate) else exact(other)
        return Estimate(self.value + other.value, self.draws + other.draws)

    def __mul__(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.draws * factor)

    def __sub__(self, other: Estimate | float) -> Estimate:
        return self + other * -1

    def show(self, style: str = "+z.1f", scale: float = 100) -> str:
        """In points by default, as in `+0.4 [-0.1, +0.9]`."""
        value, low, high = (f"{scale * one:{style}}" for one in (self.value, self.low, self.high))
        return f"{value} [{low}, {high}]"


def exact(value: float) -> Estimate:
    return Estimate(value, np.full(DRAWS, value, dtype=float))


def measured(name: str, mean: float, sd: float, seeds: int, row_error: float) -> Estimate:
    """A mean over seeds, with their sd and the standard error that the test rows add.

    The seeds share their test rows, so more seeds do not shrink `row_error`. Estimates with
    different names err independently.
    """
    rng = stream(name)
    draws = mean + row_error * rng.standard_normal(DRAWS)
    if seeds > 1:
        draws += sd / np.sqrt(seeds) * rng.standard_t(seeds - 1, DRAWS)
    return Estimate(mean, draws)


def paired_errors(name: str, samples: np.ndarray) -> np.ndarray:
    """Draws of the error of these samples' mean, from Student's t.

    Under one name the k-th sample always gets the same weight, so shared luck cancels in a
    difference.
    """
    count = len(samples)
    if count < 2:
        return np.zeros(DRAWS)
    return _weights(name, count) @ (samples - samples.mean()) / np.sqrt(count * (count - 1))


@lru_cache(maxsize=8)
def _weights(name: str, count: int) -> np.ndarray:
    rng = stream(name)
    scales = np.sqrt(rng.chisquare(count - 1, (DRAWS, 1)) / (count - 1))
    return rng.standard_normal((DRAWS, count)) / scales


def stream(name: str) -> np.random.Generator:
    """The same draws for the same name, so that a verdict is the same on every run."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def mean_of(estimates: Iterable[Estimate]) -> Estimate:
    return _reduced(np.mean, estimates)


def smallest(estimates: Iterable[Estimate]) -> Estimate:
    return _reduced(np.min, estimates)


def largest(estimates: Iterable[Estimate]) -> Estimate:
    return _reduced(np.max, estimates)


def _reduced(reduce: Callable[..., np.ndarray], estimates: Iterable[Estimate]) -> Estimate:
    values, draws = zip(*((one.value, one.draws) for one in estimates), strict=True)
    return Estimate(float(reduce(values)), reduce(draws, axis=0))
