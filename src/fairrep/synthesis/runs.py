"""What is asked of a training: the runs that go side by side, and the schedule they share."""

from collections.abc import Callable
from dataclasses import dataclass

from fairrep.core.networks import one_cycle


@dataclass(frozen=True)
class Run:
    seed: int = 0
    gamma: float = 1.0  # the weight of classification
    delta: float = 0.0  # the weight of fairness


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    moments: float = 1.0
    batch_size: int = 256
    progress: Callable[[float], None] | None = None  # is told the share of the steps that is done

    def rate_factor(self, step: int) -> float:
        elapsed = (step + 0.5) / self.steps
        if self.progress:
            self.progress(elapsed)
        return one_cycle(elapsed)
