"""Sweeps of the generators, and the one rule that chooses a run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairrep.leakage.verdict import EXCEEDED, MET, UNDECIDED, decide
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.gan import FairGAN, train_fairgan
from fairrep.synthesis.reprogram import Reprogrammed, Target, reprogram
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import Scores, gap_scores, utility_scores
from fairrep.synthesis.source import Source

BUDGETS = ("attacker_auc", "label_parity_gap")  # limits on leakage, which go before realism
CHECKED_ROWS_A_GROUP = 20_000
Settings = Mapping[str, Any]
Progress = Callable[[float], None] | None


def verdict_on(scores: Scores, limits: Mapping[str, float]) -> str:
    """A measure that has no confidence limits among the scores counts as it is."""
    lower, upper = (
        np.array([scores.get(f"{name}_{side}", scores[name]) for name in limits])
        for side in ("lower", "upper")
    )
    return decide(lower, upper, list(limits.values())) if limits else MET


def best_run(
    usefulness: Sequence[float], measure: Callable[[int], Scores], limits: Mapping[str, float]
) -> int:
    """The most useful run that meets the limits or, failing that, the nearest to them."""
    budgets = {name: limit for name, limit in limits.items() if name in BUDGETS}
    ranks = {}
    for number in np.argsort(-np.array(usefulness), kind="stable").tolist():
        scores = measure(number)
        if verdict_on(scores, limits) == MET:
            return number
        excess = sum(max(scores[name] - limit, 0) for name, limit in limits.items())
        ranks[number] = [MET, UNDECIDED, EXCEEDED].index(verdict_on(scores, budgets)), excess
    return min(ranks, key=ranks.__getitem__)


def sweep_gan(
    train: pd.DataFrame,
    roles: tuple[str, str],
    settings: Settings,
    seed: int,
    progress: Progress = None,
) -> tuple[FairGAN, list[Run]]:
    runs = [Run(seed, delta=delta) for delta in settings["deltas"]]
    schedule = Schedule(settings["steps"], settings["rate"], settings["moments"], progress=progress)
    return train_fairgan(train, *roles, runs, schedule), runs


def generator_gap(model: FairGAN, member: int, roles: tuple[str, str], seed: int) -> Scores:
    """On equally many rows of each group, so that a rare one is judged like the others."""
    even = replace(model, shares=np.full(len(model.shares), 1 / len(model.shares)))
    return gap_scores(even.sample(CHECKED_ROWS_A_GROUP * len(model.shares), member, seed), roles)


def gan_usefulness(
    model: FairGAN,
    member: int,
    train: pd.DataFrame,
    real: pd.DataFrame,
    roles: tuple[str, str],
    seed: int,
) -> float:
    table = model.sample(len(train), member, seed)
    return utility_scores(table, real, *roles, Codec.fit(train), seed)["target_accuracy"]


@dataclass(frozen=True)
class Trained:
    """One run of a reprogramming sweep."""

    model: Reprogrammed
    member: int
    run: Run
    rate: float


def sweep_reprogramming(
    source: Source,
    target: Target,
    level: str,
    settings: Settings,
    seed: int,
    progress: Progress = None,
) -> list[Trained]:
    rates, runs = settings["rates"], [Run(seed)]
    if level == "realism":
        runs = [Run(seed, gamma) for gamma in settings["gammas"]]
    elif level == "fair":
        rates = [settings["fair_rate"]]
        runs = [Run(seed, settings["fair_gamma"], delta) for delta in settings["deltas"]]
    return [
        trained
        for rate in rates
        for trained in train_level(source, target, level, settings, rate, runs, progress)
    ]


def train_level(
    source: Source,
    target: Target,
    level: str,
    settings: Settings,
    rate: float,
    runs: Sequence[Run],
    progress: Progress = None,
) -> list[Trained]:
    schedule = Schedule(settings["steps"][level], rate, settings["moments"], progress=progress)
    model = reprogram(source, target, runs, schedule, realism=level != "classifier-only")
    return [Trained(model, member, run, rate) for member, run in enumerate(runs)]
