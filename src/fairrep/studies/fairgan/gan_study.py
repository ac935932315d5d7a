"""FairGAN beside the plain GAN, and its reprogramming beside training from scratch."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from fairrep.leakage.metrics import parity_gap
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.gan import FairGAN, reprogram_fairgan, train_fairgan
from fairrep.synthesis.realism import histograms, measure_realism
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import (
    Scores,
    attribute,
    best_run,
    leak_scores,
    noise_floor,
    record,
    utility_scores,
)

Parts = Mapping[str, pd.DataFrame]
ATTACKED_ROWS = 3000


def run_gans(
    parts: Parts, shifted: Parts, seeds: Sequence[int], settings: Mapping[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores on `parts` and, marked so, on `shifted`; and the first seed's histograms."""
    roles = settings["label"], settings["protected"]
    schedule = Schedule(settings["steps"], settings["rate"], settings["moments"])
    runs = [Run(seeds[0], delta=delta) for delta in settings["deltas"]]
    swept = train_fairgan(parts["train"], *roles, runs, schedule)
    sweep = _scored(swept, "fairgan", runs, parts, "validation", roles)
    delta = runs[best_run(sweep, "target_accuracy", settings["limits"])].delta

    codec, test = Codec.fit(parts["train"]), parts["test"]
    scores = sweep + _references(parts, roles, seeds[0])
    shares = [histograms(test, codec).assign(method="real")]
    for method, weight in [("gan", 0.0), ("fairgan", delta)]:
        runs = [Run(seed, delta=weight) for seed in seeds]
        model = train_fairgan(parts["train"], *roles, runs, schedule)
        scores += _scored(model, method, runs, parts, "test", roles)
        shares.append(histograms(model.sample(len(test)), codec).assign(method=method))

    moved = _references(shifted, roles, seeds[0])
    for method, train in [
        ("reprogrammed-gan", lambda *rest: reprogram_fairgan(model, shifted["train"], *rest)),
        ("fairgan", lambda *rest: train_fairgan(shifted["train"], *roles, *rest)),
    ]:
        short = Schedule(settings["reprogramming_steps"], settings["rate"], settings["moments"])
        moved += _scored(train(runs, short), method, runs, shifted, "test", roles)
    return pd.DataFrame(scores + [one | {"shifted": True} for one in moved]), pd.concat(shares)


def label_gap(table: pd.DataFrame, roles: tuple[str, str]) -> float:
    return parity_gap(*(attribute(table[name]).values for name in roles))


def table_scores(
    table: pd.DataFrame, real: pd.DataFrame, roles: tuple[str, str], codec: Codec, seed: int
) -> Scores:
    """How fair a synthetic table is, and how a classifier trained on it does on `real` rows."""
    label, protected = roles
    attacked, others = table[:ATTACKED_ROWS], codec.only(set(codec.names) - {protected})
    return (
        {"label_parity_gap": label_gap(table, roles)}
        | utility_scores(table, real, label, protected, codec, seed)
        | leak_scores(others.encode(attacked), attacked[protected], seed)
    )


def _scored(
    model: FairGAN,
    method: str,
    runs: Sequence[Run],
    parts: Parts,
    part: str,
    roles: tuple[str, str],
) -> list[Scores]:
    codec, real, scores = Codec.fit(parts["train"]), parts[part], []
    for member, run in enumerate(runs):
        table = model.sample(len(parts["train"]), member, run.seed)
        scores.append(
            record(method, run.seed, part, part == "test", delta=run.delta, protected=roles[1])
            | table_scores(table, real, roles, codec, run.seed)
            | measure_realism(real, table[: len(real)], codec, run.seed)
        )
    return scores


def _references(parts: Parts, roles: tuple[str, str], seed: int) -> list[Scores]:
    """The same measures for the real training rows, and their noise floor."""
    train, test, codec = parts["train"], parts["test"], Codec.fit(parts["train"])
    return [
        record("direct", seed, "test", True) | table_scores(train, test, roles, codec, seed),
        record("noise-floor", seed, "test", True)
        | noise_floor(test, train, codec, train[roles[1]][:ATTACKED_ROWS]),
    ]
