"""One scenario of VAE reprogramming: each level tuned on one seed, then run on all."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import torch

from fairrep.synthesis.realism import column_distances, histograms, input_distance, measure_realism
from fairrep.synthesis.reprogram import Generated, Reprogrammed, Target, reprogram
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import (
    Scores,
    best_run,
    leak_scores,
    noise_floor,
    prediction_scores,
    record,
)
from fairrep.synthesis.source import Source, train_classifiers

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
        rates, first = self.settings["rates"], self.seeds[0]
        self._level("classifier-only", rates, [Run(first)])
        runs = [Run(first, gamma) for gamma in self.settings["gammas"]]
        self._level("realism", rates, runs)
        gamma, rate = self.settings["fair_gamma"], self.settings["fair_rate"]
        runs = [Run(first, gamma, delta) for delta in self.settings["deltas"]]
        self._level("fair", [rate], runs)
        for protected in other_protected:
            replace(self, target=replace(self.target, protected=protected))._sweep(
                "fair", [rate], runs
            )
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
        rate, steps = options[best_run(validation, ACCURACY, {})]
        test, others = self.parts["test"], codec.only(set(codec.names) - {target.protected})
        for seed, found in zip(self.seeds, scores(rate, steps, self.seeds, "test"), strict=True):
            leak = leak_scores(others.encode(test), test[target.protected], seed)
            self.scores.append(
                record("direct", seed, "test", True, rate=rate, steps=steps) | found | leak
            )

    def _level(self, level: str, rates: Sequence[float], runs: Sequence[Run]) -> None:
        validation = self._sweep(level, rates, runs)
        chosen = best_run(validation, ACCURACY, self.settings["limits"].get(level, {}))
        rate, run = list(itertools.product(rates, runs))[chosen]
        final = [replace(run, seed=seed) for seed in self.seeds]
        model, test = self._train(level, rate, final), self.parts["test"]
        for member, one in enumerate(final):
            generated = model.generate(test, member, one.seed)
            self.scores.append(
                self._record(level, rate, one, "test", True)
                | self._measure(model, generated, test, one.seed, attack=True)
                | measure_realism(test, generated.carried, model.carried, one.seed)
            )
            if level == "fair":  # the paper reads D2's accuracy on validation rows
                rows = self.parts["validation"]
                self.scores[-1] |= self._d2_score(model.generate(rows, member, one.seed), rows)
            if not member:
                self.shares.append(
                    histograms(generated.carried, model.carried).assign(method=level)
                )

    def _sweep(self, level: str, rates: Sequence[float], runs: Sequence[Run]) -> list[Scores]:
        """Record every run on validation and test rows; return the validation scores alone."""
        validation = []
        for rate in rates:
            model = self._train(level, rate, runs)
            for (member, run), part in itertools.product(enumerate(runs), ["validation", "test"]):
                rows = self.parts[part]
                generated = model.generate(rows, member, run.seed)
                scores = self._measure(model, generated, rows, run.seed, attack=level == "fair")
                scores |= self._d2_score(generated, rows)
                self.scores.append(self._record(level, rate, run, part, False) | scores)
                validation += [scores] * (part == "validation")
        return validation

    def _train(self, level: str, rate: float, runs: Sequence[Run]) -> Reprogrammed:
        schedule = Schedule(self.settings["steps"][level], rate, self.settings["moments"])
        return reprogram(
            self.source, self.target, runs, schedule, realism=level != "classifier-only"
        )

    def _record(self, level: str, rate: float, run: Run, part: str, selected: bool) -> Scores:
        setting = {"gamma": run.gamma, "rate": rate, "delta": run.delta}
        return record(level, run.seed, part, selected, protected=self.target.protected, **setting)

    def _measure(
        self, model: Reprogrammed, generated: Generated, rows: pd.DataFrame, seed: int, attack: bool
    ) -> Scores:
        groups, carried = rows[self.target.protected], generated.carried
        scores = prediction_scores(rows[self.target.label], generated.predicted, groups)
        scores["worst_column_distance"] = max(
            column_distances(rows, carried, model.carried).values()
        )
        scores["input_distance"] = input_distance(rows, carried, model.carried)
        return scores | (leak_scores(model.released(generated), groups, seed) if attack else {})

    def _d2_score(self, generated: Generated, rows: pd.DataFrame) -> Scores:
        if generated.guessed_groups is None:
            return {}
        groups = rows[self.target.protected]
        return {
            "d2_balanced_accuracy": prediction_scores(groups, generated.guessed_groups, groups)[
                ACCURACY
            ]
        }
