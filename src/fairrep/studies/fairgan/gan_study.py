"""FairGAN beside the plain GAN, and its reprogramming beside training from scratch."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from fairrep.leakage.verdict import MET, status_of
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.gan import FairGAN, reprogram_fairgan, train_fairgan
from fairrep.synthesis.realism import histograms, measure_realism
from fairrep.synthesis.runs import Run, Schedule
from fairrep.synthesis.scores import ATTACKED_ROWS, Scores, noise_floor, record, table_scores
from fairrep.synthesis.tuning import best_run, generator_gap, sweep_gan, verdict_on

Parts = Mapping[str, pd.DataFrame]


def run_gans(
    parts: Parts, shifted: Parts, seeds: Sequence[int], settings: Mapping[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores on `parts` and, marked so, on `shifted`; and the first seed's histograms."""
    roles = settings["label"], settings["protected"]
    schedule = Schedule(settings["steps"], settings["rate"], settings["moments"])
    swept, runs = sweep_gan(parts["train"], roles, settings, seeds[0])
    sweep = _scored(swept, "fairgan", runs, parts, "validation", settings)
    accuracies = [scores["target_accuracy"] for scores in sweep]
    delta = runs[best_run(accuracies, sweep.__getitem__, settings["limits"])].delta

    codec, test = Codec.fit(parts["train"]), parts["test"]
    scores = sweep + _references(parts, roles, seeds[0])
    shares = [histograms(test, codec).assign(method="real")]
    for method, weight in [("gan", 0.0), ("fairgan", delta)]:
        runs = [Run(seed, delta=weight) for seed in seeds]
        model = train_fairgan(parts["train"], *roles, runs, schedule)
        scores += _scored(model, method, runs, parts, "test", settings)
        shares.append(histograms(model.sample(len(test)), codec).assign(method=method))

    moved = _references(shifted, roles, seeds[0])
    for method, train in [
        ("reprogrammed-gan", lambda *rest: reprogram_fairgan(model, shifted["train"], *rest)),
        ("fairgan", lambda *rest: train_fairgan(shifted["train"], *roles, *rest)),
    ]:
        short = Schedule(settings["reprogramming_steps"], settings["rate"], settings["moments"])
        moved += _scored(train(runs, short), method, runs, shifted, "test", settings)
    return pd.DataFrame(scores + [one | {"shifted": True} for one in moved]), pd.concat(shares)


def _scored(
    model: FairGAN,
    method: str,
    runs: Sequence[Run],
    parts: Parts,
    part: str,
    settings: Mapping[str, Any],
) -> list[Scores]:
    roles = settings["label"], settings["protected"]
    codec, real, scores = Codec.fit(parts["train"]), parts[part], []
    for member, run in enumerate(runs):
        table = model.sample(len(parts["train"]), member, run.seed)
        found = (
            record(method, run.seed, part, part == "test", delta=run.delta, protected=roles[1])
            | table_scores(table, real, roles, codec, run.seed)
            | generator_gap(model, member, roles, run.seed + 1)
            | measure_realism(real, table[: len(real)], codec, run.seed)
        )
        verdict = MET if method == "gan" else verdict_on(found, settings["limits"])
        scores.append(found | {"status": status_of(verdict)})
    return scores


def _references(parts: Parts, roles: tuple[str, str], seed: int) -> list[Scores]:
    """The same measures for the real training rows, and their noise floor."""
    train, test, codec = parts["train"], parts["test"], Codec.fit(parts["train"])
    return [
        record("direct", seed, "test", True) | table_scores(train, test, roles, codec, seed),
        record("noise-floor", seed, "test", True)
        | noise_floor(test, train, codec, train[roles[1]][:ATTACKED_ROWS]),
    ]
