"""Reprogramming with the paper's losses alone, at its γ and at a tuned one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from fairrep.studies.fairgan.curves import watcher
from fairrep.studies.fairgan.scenario import ACCURACY, D2, Scenario
from fairrep.synthesis.reprogram import Reprogrammed, reprogram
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
        tuned = max(self._sweep(REALISM, runs), key=usefulness)["gamma"]
        self._report(REALISM, Run(seed, tuned), Run(seed, GAMMA))
        fair = {}
        for gamma in {tuned, GAMMA}:
            runs = [Run(seed, gamma, delta) for delta in self.settings["deltas"]]
            fair[gamma] = runs[fairest(self._sweep(FAIR, runs))]
        self._report(FAIR, fair[tuned], fair[GAMMA])
        return pd.DataFrame(self.scores), pd.concat(self.shares), pd.DataFrame(self.curves)

    def _classifier(self) -> None:
        """With no discriminator it overfits in the end, so validation rows choose the steps."""
        runs = [Run(seed) for seed in self.scenario.seeds]

        def accuracy(steps: int) -> float:
            (one,) = self._train(CLASSIFIER, runs[:1], steps)
            return self.scenario.score(CLASSIFIER, one, "validation")[ACCURACY]

        steps = max(self.settings["classifier_steps"], key=accuracy)
        self._record(CLASSIFIER, self._train(CLASSIFIER, runs, steps), steps)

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
        steps, seeds = self.settings["steps"], self.scenario.seeds
        trained = self._train(
            method, [replace(tuned, seed=one) for one in seeds], steps, watched=True
        )
        self._record(method, trained, steps)
        # A converged run ends in the same place with twice the steps.
        self._train(method, [tuned], 2 * steps, watched=True)
        if fixed != tuned:
            trained = self._train(method, [replace(fixed, seed=one) for one in seeds], steps)
        self._record(f"{method}-{GAMMA}", trained, steps)

    def _record(self, method: str, trained: Sequence[Trained], steps: int) -> None:
        # The attackers are dear, and only the runs with a D2 try to hide anything.
        scores, shares = self.scenario.report(method, trained, attacked=method.startswith(FAIR))
        self.scores += [found | {"steps": steps} for found in scores]
        self.shares.append(shares)

    def _train(
        self, method: str, runs: Sequence[Run], steps: int, *, watched: bool = False
    ) -> list[Trained]:
        scenario, rate = self.scenario, self.settings["rate"]

        def score(model: Reprogrammed, member: int) -> Scores:
            return scenario.score(method, Trained(model, member, runs[member], rate), "validation")

        model = reprogram(
            scenario.source,
            scenario.target,
            runs,
            Schedule.as_published(steps, rate),
            realism=method != CLASSIFIER,
            watch=watcher(self.curves, method, runs, steps, score) if watched else None,
        )
        return [Trained(model, member, run, rate) for member, run in enumerate(runs)]
