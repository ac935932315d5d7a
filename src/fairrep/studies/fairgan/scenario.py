"""One scenario of VAE reprogramming, and how its runs are scored, whoever's losses they have."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from fairrep.studies.fairgan.errors import balanced_accuracy_error, distance_error, hits
from fairrep.synthesis.realism import histograms, measure_realism, worst_column
from fairrep.synthesis.reprogram import Generated, Target
from fairrep.synthesis.runs import Schedule
from fairrep.synthesis.scores import (
    Scores,
    attack,
    leak_scores,
    noise_floor,
    prediction_scores,
    record,
    row_scores,
)
from fairrep.synthesis.source import Source, train_classifiers
from fairrep.synthesis.tuning import Trained

ACCURACY, D2 = "target_balanced_accuracy", "d2_balanced_accuracy"


@dataclass(frozen=True)
class Scenario:
    source: Source
    parts: Mapping[str, pd.DataFrame]
    target: Target
    seeds: Sequence[int]
    direct: Mapping[str, Any]  # the direct classifier's `rates` and `steps` to choose from

    def references(self) -> tuple[list[Scores], pd.DataFrame]:
        """The scores of the noise floor and the direct classifier, and the real histograms."""
        target, test, codec = self.target, self.parts["test"], self.target.codec()
        carried, groups = codec.only(target.carriers), test[target.protected]
        floor = noise_floor(test, target.table, carried, groups)
        scores = [record("noise-floor", self.seeds[0], "test", True) | floor]
        others = codec.only(set(codec.names) - {target.protected}).encode(test)
        rate, steps = self._direct_setting
        for seed, predicted in self._direct_predictions.items():
            scores.append(
                record("direct", seed, "test", True, rate=rate, steps=steps)
                | prediction_scores(test[target.label], predicted, groups)
                | leak_scores(attack(others, groups, seed))
            )
        return scores, histograms(test, carried).assign(method="real")

    def score(self, method: str, one: Trained, part: str, *, attacked: bool = False) -> Scores:
        """One run of a sweep."""
        return self._score(method, one, self._generate(one, part), part, attacked=attacked)

    def quick_scores(self, one: Trained) -> Scores:
        """What the curves show, on validation rows."""
        rows, generated = self.parts["validation"], self._generate(one, "validation")
        return (
            {ACCURACY: _balanced_accuracy(rows[self.target.label], generated.predicted)}
            | worst_column(rows, generated.carried, one.model.carried)
            | self._d2_accuracy(generated, rows)
        )

    def report(
        self, method: str, trained: Sequence[Trained], *, attacked: bool = True
    ) -> tuple[list[Scores], pd.DataFrame]:
        """A chosen setting's runs on test rows, and the first one's histograms."""
        test, carried = self.parts["test"], trained[0].model.carried
        labels, outputs = test[self.target.label], [self._generate(one, "test") for one in trained]
        direct = [self._direct_predictions[one.run.seed] for one in trained]
        # Row by row, since both classifiers find the same rows hard.
        lost = hits(labels, direct) - hits(labels, [output.predicted for output in outputs])
        shared = {
            "selected": True,
            "lost_balanced_accuracy_se": balanced_accuracy_error(lost, labels),
            "worst_column_distance_se": distance_error(len(test)),
            **self._d2_error(outputs, test),
        }
        scores = []
        for one, generated, predicted in zip(trained, outputs, direct, strict=True):
            found = self._score(method, one, generated, "test", attacked=attacked)
            found |= measure_realism(test, generated.carried, carried, one.run.seed)
            loss = _balanced_accuracy(labels, predicted) - found[ACCURACY]
            scores.append(found | {"lost_balanced_accuracy": loss} | shared)
        return scores, histograms(outputs[0].carried, carried).assign(method=method)

    def _generate(self, one: Trained, part: str) -> Generated:
        return one.model.generate(self.parts[part], one.member, one.run.seed)

    def _score(
        self, method: str, one: Trained, generated: Generated, part: str, *, attacked: bool
    ) -> Scores:
        rows, run, protected = self.parts[part], one.run, self.target.protected
        setting = {"gamma": run.gamma, "rate": one.rate, "delta": run.delta}
        scores = record(method, run.seed, part, False, protected=protected, **setting)
        scores |= row_scores(one.model, generated, rows)
        if attacked:
            scores |= leak_scores(attack(one.model.released(generated), rows[protected], run.seed))
        return scores | self._d2_accuracy(generated, rows) | self._d2_error([generated], rows)

    def _d2_accuracy(self, generated: Generated, rows: pd.DataFrame) -> Scores:
        groups, guessed = rows[self.target.protected], generated.guessed_groups
        return {} if guessed is None else {D2: _balanced_accuracy(groups, guessed)}

    def _d2_error(self, outputs: Sequence[Generated], rows: pd.DataFrame) -> Scores:
        guesses = [one.guessed_groups for one in outputs if one.guessed_groups is not None]
        groups = rows[self.target.protected]
        return (
            {f"{D2}_se": balanced_accuracy_error(hits(groups, guesses), groups)} if guesses else {}
        )

    @cached_property
    def _direct_setting(self) -> tuple[float, int]:
        def accuracy(setting: tuple[float, int]) -> float:
            (predicted,) = self._classify(*setting, self.seeds[:1], "validation")
            return _balanced_accuracy(self.parts["validation"][self.target.label], predicted)

        return max(itertools.product(self.direct["rates"], self.direct["steps"]), key=accuracy)

    @cached_property
    def _direct_predictions(self) -> dict[int, pd.Series]:
        predictions = self._classify(*self._direct_setting, self.seeds, "test")
        return dict(zip(self.seeds, predictions, strict=True))

    def _classify(
        self, rate: float, steps: int, seeds: Sequence[int], part: str
    ) -> list[pd.Series]:
        target, codec = self.target, self.target.codec()
        labels = target.classes(target.label)
        x, y = codec.encode(target.table), labels.encode(target.table[target.label], None)
        network = train_classifiers(x, y, seeds, Schedule(steps, rate))
        rows = torch.from_numpy(codec.encode(self.parts[part]))
        outputs: np.ndarray = network(rows.expand(len(seeds), -1, -1)).detach().numpy()
        return [labels.decode(output) for output in outputs]


def _balanced_accuracy(actual: pd.Series, predicted: pd.Series) -> float:
    return prediction_scores(actual, predicted, actual)[ACCURACY]
