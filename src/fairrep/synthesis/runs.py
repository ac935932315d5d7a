"""What is asked of a training: the runs that go side by side, and the schedule they share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from fairrep.core.networks import one_cycle

CRITIC_RATE = 0.003
MOMENTUM = 0.5  # Adam's, for the players of a game
FIRST_PHASE, COOL_DOWN = 0.25, 0.5  # shares of the steps


@dataclass(frozen=True)
class Run:
    seed: int = 0
    gamma: float = 1.0  # the weight of classification
    delta: float = 0.0  # the weight of fairness
    judged: bool = False  # by a D2, even at δ = 0

    @property
    def has_d2(self) -> bool:
        return self.judged or self.delta != 0


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    moments: float = 1.0
    batch_size: int = 256
    progress: Callable[[float], None] | None = None  # is told the share of the steps that is done
    published: bool = False  # the papers' game, with none of our additions: see `as_published`

    @classmethod
    def as_published(cls, steps: int, rate: float) -> Schedule:
        return cls(steps, rate, moments=0.0, batch_size=128, published=True)

    @property
    def critic_rate(self) -> float:
        return self.rate if self.published else CRITIC_RATE

    def has_d2(self, step: int) -> bool:
        """Xu trains against D1 alone at first, and adds D2 in a second phase."""
        return not self.published or step >= FIRST_PHASE * self.steps

    def rate_factor(self, step: int) -> float:
        elapsed = (step + 0.5) / self.steps
        # A rate that fell all along would flatten any curve, converged or not.
        return min(1.0, (1 - elapsed) / COOL_DOWN) if self.published else one_cycle(elapsed)

    def history(self, run: Run, done: int) -> tuple[Run, Schedule]:
        """All that shapes the first `done` steps of `run`: what is still to come is blanked."""
        if run.has_d2 and self.has_d2(done - 1):
            return run, self
        steady = self.published and self.rate_factor(done - 1) == 1
        return Run(run.seed, run.gamma), replace(self, steps=0) if steady else self
