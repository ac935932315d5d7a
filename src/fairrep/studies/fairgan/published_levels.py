"""Reprogramming with the paper's losses alone, at its γ and at a tuned one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import pandas as pd

from fairrep.studies.fairgan.curves import watcher
from fairrep.studies.fairgan.scenario import ACCURACY, D2, Scenario
from fairrep.synthesis.games import Games
from fairrep.synthesis.reprogram import Reprogrammed, Reprogramming
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import Scores
from fairrep.synthesis.tuning import Settings, Trained, best_run

GAMMA = 0.5  # the paper's
CLASSIFIER, REALISM, FAIR = "classifier-paper", "realism-paper", "fair-paper"
D2_MISS = 0.02  # from 50%, on validation rows


def usefulness(scores: Scores) -> float:
    """With no limit on either part, so that a claim's limits can still fail."""
    return scores[ACCURACY] - scores["worst_column_distance"]


def fairest(validation: Sequence[Scores]) -> int:
    """The most useful run whose D2 is close to 50%, as the paper asks, or else the closest."""
    return best_run(
        [usefulness(scores) for scores in validation],
        lambda number: {"miss": abs(validation[number][D2] - 0.5)},
        {"miss": D2_MISS},
    )


@dataclass
class PublishedLevels:
    scenario: Scenario
    settings: Settings  # the config's `fairgan.published.reprogramming`
    scores: list[Scores] = field(default_factory=list)
    shares: list[pd.DataFrame] = field(default_factory=list)
    curves: list[Scores] = field(default_factory=list)

    def run(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """All scores, the first seed's histograms, and the tuned settings' validation curves."""
        self.scores, real = self.scenario.references()
        self.shares = [real]
        self._classifier()
        seed = self.scenario.seeds[0]
        runs = [Run(seed, gamma) for gamma in self.settings["gammas"]]
        self._prepare(runs + self._all_seeds(Run(seed, GAMMA)))
        tuned = max(self._sweep(REALISM, runs), key=usefulness)["gamma"]
        grids = {
            gamma: [Run(seed, gamma, delta, judged=True) for delta in self.settings["deltas"]]
            for gamma in (tuned, GAMMA)
        }
        self._prepare(self._all_seeds(Run(seed, tuned)) + grids[tuned] + grids[GAMMA])
        self._report(REALISM, Run(seed, tuned), Run(seed, GAMMA))
        fair = {gamma: runs[fairest(self._sweep(FAIR, runs))] for gamma, runs in grids.items()}
        self._report(FAIR, fair[tuned], fair[GAMMA])
        return pd.DataFrame(self.scores), pd.concat(self.shares), pd.DataFrame(self.curves)

    def _classifier(self) -> None:
        """With no discriminator it overfits in the end, so validation rows choose the steps."""
        runs = self._all_seeds(Run())

        def accuracy(steps: int) -> float:
            (one,) = self._train(CLASSIFIER, runs[:1], steps)
            return self.scenario.score(CLASSIFIER, one, "validation")[ACCURACY]

        steps = max(self.settings["classifier_steps"], key=accuracy)
        self._record([CLASSIFIER], self._train(CLASSIFIER, runs, steps), steps)

    def _sweep(self, method: str, runs: Sequence[Run]) -> list[Scores]:
        """Record every run on validation and test rows; return the validation scores alone."""
        trained = self._train(method, runs, self.settings["steps"])
        validation, test = (
            [self.scenario.score(method, one, part) for one in trained]
            for part in ("validation", "test")
        )
        self.scores += validation + test
        return validation

    def _report(self, method: str, tuned: Run, fixed: Run) -> None:
        steps, at_gamma = self.settings["steps"], f"{method}-{GAMMA}"
        self._prepare(self._all_seeds(tuned) + self._all_seeds(fixed))
        trained = self._train(method, self._all_seeds(tuned), steps, watched=True)
        self._record([method, at_gamma] if fixed == tuned else [method], trained, steps)
        # A converged run ends in the same place with twice the steps.
        self._train(method, [tuned], 2 * steps, watched=True)
        if fixed != tuned:
            self._record([at_gamma], self._train(method, self._all_seeds(fixed), steps), steps)

    def _record(self, methods: Sequence[str], trained: Sequence[Trained], steps: int) -> None:
        """The same runs under each name."""
        # The attackers are dear, and only the runs with a D2 try to hide anything.
        attacked = methods[0].startswith(FAIR)
        scores, shares = self.scenario.report(methods[0], trained, attacked=attacked)
        for method in methods:
            self.scores += [found | {"method": method, "steps": steps} for found in scores]
            self.shares.append(shares.assign(method=method))

    def _all_seeds(self, run: Run) -> list[Run]:
        return [replace(run, seed=seed) for seed in self.scenario.seeds]

    @cached_property
    def _games(self) -> dict[bool, Games[Reprogrammed]]:
        """With D1, and without."""
        start = partial(Reprogramming, self.scenario.source, self.scenario.target)
        return {one: Games(partial(start, realism=one), any_length=True) for one in (True, False)}

    def _prepare(self, runs: Sequence[Run]) -> None:
        """Train together the runs with a D1 that `_train` is about to be asked for."""
        schedule = Schedule.as_published(self.settings["steps"], self.settings["rate"])
        self._games[True].train(runs, schedule)

    def _train(
        self, method: str, runs: Sequence[Run], steps: int, *, watched: bool = False
    ) -> list[Trained]:
        scenario, rate = self.scenario, self.settings["rate"]

        def score(model: Reprogrammed, member: int) -> Scores:
            return scenario.quick_scores(Trained(model, member, runs[member], rate))

        watch = watcher(self.curves, method, runs, steps, score) if watched else None
        model = self._games[method != CLASSIFIER].model(
            runs, Schedule.as_published(steps, rate), watch
        )
        return [Trained(model, member, run, rate) for member, run in enumerate(runs)]
