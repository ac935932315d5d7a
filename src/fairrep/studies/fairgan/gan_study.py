"""FairGAN as published; and with our additions, beside the plain GAN and its reprogramming."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from fairrep.leakage.verdict import MET, status_of
from fairrep.studies.fairgan.curves import watcher
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.games import Games
from fairrep.synthesis.gan import FairGAN, GanTable, reprogram_fairgan, train_fairgan
from fairrep.synthesis.realism import histograms, measure_realism, worst_column
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import (
    ATTACKED_ROWS,
    Scores,
    gap_scores,
    noise_floor,
    record,
    table_scores,
    utility_scores,
)
from fairrep.synthesis.tuning import Settings, best_run, generator_gap, verdict_on

Parts = Mapping[str, pd.DataFrame]
PUBLISHED = "fairgan-paper"


@dataclass(frozen=True)
class Population:
    """The real rows that generators learn from and are scored on."""

    parts: Parts
    roles: tuple[str, str]  # the label and the protected column
    limits: Mapping[str, float]

    @classmethod
    def of(cls, parts: Parts, settings: Settings) -> Population:
        return cls(parts, (settings["label"], settings["protected"]), settings["limits"])

    @cached_property
    def codec(self) -> Codec:
        return Codec.fit(self.parts["train"])

    def references(self, seed: int) -> list[Scores]:
        """The same measures for the real training rows, and their noise floor."""
        train, test = self.parts["train"], self.parts["test"]
        return [
            record("direct", seed, "test", True)
            | table_scores(train, test, self.roles, self.codec, seed),
            record("noise-floor", seed, "test", True)
            | noise_floor(test, train, self.codec, train[self.roles[1]][:ATTACKED_ROWS]),
        ]

    def scores(self, model: FairGAN, method: str, runs: Sequence[Run], part: str) -> list[Scores]:
        real, scores = self.parts[part], []
        for member, run in enumerate(runs):
            table = model.sample(len(self.parts["train"]), member, run.seed)
            setting = {"delta": run.delta, "protected": self.roles[1]}
            found = (
                record(method, run.seed, part, part == "test", **setting)
                | table_scores(table, real, self.roles, self.codec, run.seed)
                | generator_gap(model, member, self.roles, run.seed + 1)
                | measure_realism(real, table[: len(real)], self.codec, run.seed)
            )
            verdict = MET if method == "gan" else verdict_on(found, self.limits)
            scores.append(found | {"status": status_of(verdict)})
        return scores

    def quick_scores(self, model: FairGAN, member: int) -> Scores:
        """On validation rows, without the attackers."""
        real = self.parts["validation"]
        table = model.sample(len(real), member)
        return (
            gap_scores(table, self.roles)
            | utility_scores(table, real, *self.roles, self.codec, 0)
            | worst_column(real, table, self.codec)
        )

    def best_delta(self, sweep: Sequence[Scores]) -> float:
        accuracies = [scores["target_accuracy"] for scores in sweep]
        return sweep[best_run(accuracies, sweep.__getitem__, self.limits)]["delta"]

    def shares(self, model: FairGAN, method: str) -> pd.DataFrame:
        return histograms(model.sample(len(self.parts["test"])), self.codec).assign(method=method)


def run_published_gan(
    people: Population, seeds: Sequence[int], settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Scores, the first seed's histograms, and the chosen setting's validation curves."""
    curves: list[Scores] = []
    games = Games(GanTable.of(people.parts["train"], *people.roles).game)

    def train(runs: Sequence[Run], steps: int, *, watched: bool) -> FairGAN:
        watch = watcher(curves, PUBLISHED, runs, steps, people.quick_scores) if watched else None
        return games.model(runs, Schedule.as_published(steps, settings["rate"]), watch)

    steps, runs = settings["steps"], [Run(seeds[0], delta=delta) for delta in settings["deltas"]]
    sweep = people.scores(train(runs, steps, watched=False), PUBLISHED, runs, "validation")
    runs = [Run(seed, delta=people.best_delta(sweep)) for seed in seeds]
    model = train(runs, steps, watched=True)
    train(runs[:1], 2 * steps, watched=True)  # a converged run ends in the same place
    scores = sweep + people.references(seeds[0]) + people.scores(model, PUBLISHED, runs, "test")
    real = histograms(people.parts["test"], people.codec).assign(method="real")
    shares = pd.concat([real, people.shares(model, PUBLISHED)])
    return pd.DataFrame(scores), shares, pd.DataFrame(curves)


def run_gans(
    people: Population, shifted: Parts, seeds: Sequence[int], settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores on `people` and, marked so, on `shifted`; and the first seed's histograms."""
    train, roles = people.parts["train"], people.roles
    schedule = Schedule(settings["steps"], settings["rate"], settings["moments"])
    games = Games(GanTable.of(train, *roles).game)
    runs = [Run(seeds[0], delta=delta) for delta in settings["deltas"]]
    scores, shares = people.scores(games.model(runs, schedule), "fairgan", runs, "validation"), []
    for method, delta in [("gan", 0.0), ("fairgan", people.best_delta(scores))]:
        runs = [Run(seed, delta=delta) for seed in seeds]
        model = games.model(runs, schedule)
        scores += people.scores(model, method, runs, "test")
        shares.append(people.shares(model, method))

    others = replace(people, parts=shifted)
    short = replace(schedule, steps=settings["reprogramming_steps"])
    moved = others.references(seeds[0])
    for method, trained in [
        ("reprogrammed-gan", reprogram_fairgan(model, shifted["train"], runs, short)),
        ("fairgan", train_fairgan(shifted["train"], *roles, runs, short)),
    ]:
        moved += others.scores(trained, method, runs, "test")
    return pd.DataFrame(scores + [one | {"shifted": True} for one in moved]), pd.concat(shares)
