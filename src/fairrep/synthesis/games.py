"""Trainings that can stop and go on, so that steps which runs have in common are taken once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch

from fairrep.core.networks import BatchedMLP, batch_rows, generators
from fairrep.synthesis.passes import Learner, Memory, columns_first, one_thread, product_dtype
from fairrep.synthesis.runs import MOMENTUM, Run, Schedule

STAGES = 8  # D2 joins, and the rate starts to fall, at the end of one

type Watch[Model] = Callable[[int, Model], None]  # is shown the steps done, and the model
Position = dict[str, Memory]  # of one run: what each of its networks has learned


def stage_ends(steps: int, stages: int = STAGES) -> list[int]:
    return sorted({steps * (stage + 1) // stages for stage in range(stages)} - {0})


class Batches:
    """Each step's rows of `table`, for a member per seed. More steps only add batches."""

    def __init__(self, table: np.ndarray, seeds: Sequence[int], size: int, steps: int) -> None:
        self.table, self.size, self.steps = table, size, steps
        self.seeds, self.owners = np.unique(seeds, return_inverse=True)  # a sweep has only one

    @cached_property
    def _order(self) -> np.ndarray:
        counts = [len(self.table)] * len(self.seeds)
        return np.asarray(batch_rows(counts, self.size, self.steps, generators(self.seeds)))

    def __getitem__(self, step: int) -> np.ndarray:
        return columns_first(self.table.take(self._order[step], axis=0)).take(self.owners, axis=1)


class Game[Model](ABC):
    """Runs side by side. Each depends on the others by rounding at most."""

    def __init__(
        self, model: Model, table: np.ndarray, runs: Sequence[Run], schedule: Schedule
    ) -> None:
        self.model, self.runs, self.schedule, self.done = model, list(runs), schedule, 0
        self.seeds = [run.seed for run in runs]
        self.gammas = np.array([[run.gamma] for run in runs], np.float32)
        self.deltas = np.array([[run.delta] for run in runs], np.float32)
        self.members = generators(seed + 1 for seed in self.seeds)  # they start the critics
        self.batches = Batches(table, self.seeds, schedule.batch_size, schedule.steps)
        self.dtype = product_dtype(len(runs) * schedule.batch_size)
        self.learners: dict[str, Learner] = {}

    @abstractmethod
    def turn(self, batch: np.ndarray, random: np.random.Generator) -> None:
        """One step of every player."""

    def warm_up(self) -> None:  # noqa: B027
        """Whatever is trained before the first step."""

    def enter(self, name: str, network: BatchedMLP) -> Learner:
        """Add a network on the generator's side."""
        self.learners[name] = Learner(network, self.schedule.rate, self.dtype, momentum=MOMENTUM)
        return self.learners[name]

    @property
    def has_d2(self) -> bool:
        return self.schedule.has_d2(self.done) and any(run.has_d2 for run in self.runs)

    @property
    def rate_factor(self) -> float:
        return self.schedule.rate_factor(self.done)

    def play(self, until: int, watch: Watch[Model] | None = None) -> Model:
        if not self.done:
            self.warm_up()
        while self.done < until:
            with torch.inference_mode():  # spares each call autograd's bookkeeping
                self.turn(self.batches[self.done], np.random.default_rng([self.done, 1]))
            self.done += 1
            if self.schedule.progress:
                self.schedule.progress(self.done / self.schedule.steps)
            if watch:
                watch(self.done, self.model)
        return self.model

    def position(self, member: int) -> Position:
        idle = () if self.runs[member].has_d2 else ("D2",)
        trained = {
            name: one for name, one in self.learners.items() if one.steps and name not in idle
        }
        return {name: one.remember(member) for name, one in trained.items()}

    def resume(self, done: int, positions: Sequence[Position]) -> None:
        self.done = done
        for member, position in enumerate(positions):
            for name in position.keys() & self.learners.keys():
                self.learners[name].recall(member, position[name])


class Games[Model]:
    """The games that `start` sets up, with each stage that several runs share played once.

    Runs that differ in δ share the steps before D2 joins. With `any_length`, a longer run also
    shares a shorter one's steps at the full rate: then `start` must not look at the steps.
    """

    def __init__(
        self, start: Callable[[Sequence[Run], Schedule], Game[Model]], *, any_length: bool = False
    ) -> None:
        self.start, self.any_length = start, any_length
        self.positions: dict[Hashable, Position] = {}

    @one_thread()
    def train(self, runs: Sequence[Run], schedule: Schedule) -> None:
        """Play the stages that are new. The more runs at once, the less each one costs."""
        game = None
        for done, until in pairwise([0, *stage_ends(schedule.steps)]):
            keys = {self._key(run, schedule, until): run for run in runs}
            new = {key: run for key, run in keys.items() if key not in self.positions}
            if not new:
                continue
            if game is None or (game.runs, game.done) != (list(new.values()), done):
                game = self.start(list(new.values()), schedule)
                if done:
                    self._resume(game, done)
            game.play(until)
            self.positions |= {key: game.position(member) for member, key in enumerate(new)}

    @one_thread()
    def model(
        self, runs: Sequence[Run], schedule: Schedule, watch: Watch[Model] | None = None
    ) -> Model:
        """The trained runs. `watch` is shown the end of each stage."""
        self.train(runs, schedule)
        game = self.start(runs, schedule)
        for done in stage_ends(schedule.steps, STAGES if watch else 1):
            self._resume(game, done)
            if watch:
                watch(done, game.model)
        return game.model

    def _resume(self, game: Game[Model], done: int) -> None:
        game.resume(
            done, [self.positions[self._key(one, game.schedule, done)] for one in game.runs]
        )

    def _key(self, run: Run, schedule: Schedule, done: int) -> Hashable:
        return schedule.history(run, done), done, None if self.any_length else schedule.steps
