"""One scenario of VAE reprogramming: each level tuned on one seed, then run on all."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import torch

from fairrep.leakage.verdict import status_of
from fairrep.synthesis.realism import histograms, measure_realism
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
from fairrep.synthesis.tuning import Trained, best_run, sweep_reprogramming, train_level, verdict_on

ACCURACY = "target_balanced_accuracy"


@dataclass
class Scenario:
    source: Source
    parts: Mapping[str, pd.DataFrame]
    target: Target
    seeds: Sequence[int]
    settings: Mapping[str, Any]  # the config's `fairgan.reprogramming`
    scores: list[Scores] = field(default_factory=list)
    shares: list[pd.DataFrame] = field(default_factory=list)

    def run(self, other_protected: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """All scores, sweeps included, and the first seed's histograms."""
        test, carried = self.parts["test"], self.target.codec().only(self.target.carriers)
        floor = noise_floor(test, self.target.table, carried, test[self.target.protected])
        self.scores.append(record("noise-floor", self.seeds[0], "test", True) | floor)
        self.shares.append(histograms(test, carried).assign(method="real"))
        self._direct()
        for level in ("classifier-only", "realism", "fair"):
            self._level(level)
        for protected in other_protected:
            replace(self, target=replace(self.target, protected=protected))._sweep("fair")
        return pd.DataFrame(self.scores), pd.concat(self.shares)

    def _direct(self) -> None:
        target, codec = self.target, self.target.codec()
        labels = target.classes(target.label)
        x, y = codec.encode(target.table), labels.encode(target.table[target.label], None)
        options = list(itertools.product(self.settings["rates"], self.settings["direct_steps"]))

        def scores(rate: float, steps: int, seeds: Sequence[int], part: str) -> list[Scores]:
            rows, network = self.parts[part], train_classifiers(x, y, seeds, Schedule(steps, rate))
            outputs = network(torch.from_numpy(codec.encode(rows)).expand(len(seeds), -1, -1))
            return [
                prediction_scores(rows[target.label], labels.decode(output), rows[target.protected])
                for output in outputs.detach().numpy()
            ]

        validation = [scores(*option, self.seeds[:1], "validation")[0] for option in options]
        rate, steps = options[int(np.argmax([found[ACCURACY] for found in validation]))]
        test, others = self.parts["test"], codec.only(set(codec.names) - {target.protected})
        for seed, found in zip(self.seeds, scores(rate, steps, self.seeds, "test"), strict=True):
            leak = leak_scores(attack(others.encode(test), test[target.protected], seed))
            self.scores.append(
                record("direct", seed, "test", True, rate=rate, steps=steps) | found | leak
            )

    def _level(self, level: str) -> None:
        swept, validation = self._sweep(level)
        accuracies = [scores[ACCURACY] for scores in validation]
        best = swept[best_run(accuracies, validation.__getitem__, self._limits(level))]
        runs, test = [replace(best.run, seed=seed) for seed in self.seeds], self.parts["test"]
        for one in train_level(self.source, self.target, level, self.settings, best.rate, runs):
            model, seed = one.model, one.run.seed
            generated = model.generate(test, one.member, seed)
            scores = self._measure(level, one, generated, "test", selected=True)
            scores |= measure_realism(test, generated.carried, model.carried, seed)
            if level == "fair":  # the paper reads D2's accuracy on validation rows
                rows = self.parts["validation"]
                scores |= self._d2_score(model.generate(rows, one.member, seed), rows)
            self.scores.append(scores)
            if not one.member:
                self.shares.append(
                    histograms(generated.carried, model.carried).assign(method=level)
                )

    def _sweep(self, level: str) -> tuple[list[Trained], list[Scores]]:
        """Record every run on validation and test rows; return the validation scores alone."""
        swept = sweep_reprogramming(self.source, self.target, level, self.settings, self.seeds[0])
        validation = []
        for one, part in itertools.product(swept, ["validation", "test"]):
            generated = one.model.generate(self.parts[part], one.member, one.run.seed)
            scores = self._measure(level, one, generated, part, selected=False)
            self.scores.append(scores | self._d2_score(generated, self.parts[part]))
            if part == "validation":
                validation.append(scores)
        return swept, validation

    def _limits(self, level: str) -> Mapping[str, float]:
        return self.settings["limits"].get(level, {})

    def _measure(
        self, level: str, one: Trained, generated: Generated, part: str, *, selected: bool
    ) -> Scores:
        rows, run, protected = self.parts[part], one.run, self.target.protected
        setting = {"gamma": run.gamma, "rate": one.rate, "delta": run.delta}
        scores = record(level, run.seed, part, selected, protected=protected, **setting)
        scores |= row_scores(one.model, generated, rows)
        if selected or level == "fair":
            scores |= leak_scores(attack(one.model.released(generated), rows[protected], run.seed))
        return scores | {"status": status_of(verdict_on(scores, self._limits(level)))}

    def _d2_score(self, generated: Generated, rows: pd.DataFrame) -> Scores:
        if generated.guessed_groups is None:
            return {}
        groups = rows[self.target.protected]
        return {
            "d2_balanced_accuracy": prediction_scores(groups, generated.guessed_groups, groups)[
                ACCURACY
            ]
        }
