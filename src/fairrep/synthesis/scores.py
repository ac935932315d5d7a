"""Scores that the FairGAN studies share, and how a sweep's run is chosen."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.leakage import metrics
from fairrep.leakage.attackers import Attack, null_score, run_attacks
from fairrep.leakage.probes import Task, run_probes
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.realism import measure_realism

Scores = dict[str, Any]


def attribute(column: pd.Series) -> Attribute:
    codes, classes = pd.factorize(column, sort=True, use_na_sentinel=False)
    return Attribute(str(column.name), codes, len(classes))


def prediction_scores(actual: pd.Series, predicted: pd.Series, groups: pd.Series) -> Scores:
    truth, guess = np.split(attribute(pd.concat([actual, predicted])).values, 2)
    return {
        "target_accuracy": metrics.accuracy(truth, guess),
        "target_balanced_accuracy": metrics.balanced_accuracy(truth, guess),
        "target_majority_rate": metrics.majority_rate(truth),
        "parity_gap": metrics.parity_gap(guess, attribute(groups).values),
    }


def leak_scores(z: np.ndarray, groups: pd.Series, seed: int) -> Scores:
    (leak,) = run_attacks([Attack(z, attribute(groups), seed=seed)])
    return {"attacker_auc": leak.score, "attacker_balanced_accuracy": leak.balanced_accuracy}


def noise_floor(real: pd.DataFrame, other: pd.DataFrame, codec: Codec, groups: pd.Series) -> Scores:
    """What the measures show for as many `other` real rows, and attackers for mere noise."""
    noise = np.random.default_rng(0).standard_normal((len(groups), 2))
    return measure_realism(
        real, other.sample(min(len(real), len(other)), random_state=0), codec
    ) | {"attacker_auc": null_score(Attack(noise, attribute(groups)))}


def utility_scores(
    train: pd.DataFrame, real: pd.DataFrame, label: str, protected: str, codec: Codec, seed: int
) -> Scores:
    """A classifier that learns from `train`, without the protected column, on `real` rows."""
    inputs, labels = (
        codec.only(set(codec.names) - {label, protected}),
        Column.fit(train[label], True),
    )
    classes = Attribute(label, labels.positions(train[label]), labels.width)
    task = Task(inputs.encode(train), classes, [inputs.encode(real)], seed)
    ((probabilities,),) = run_probes("logistic", [task])
    return prediction_scores(real[label], labels.decode(probabilities), real[protected])


def record(method: str, seed: int, part: str, selected: bool, **setting: Any) -> Scores:
    """The columns that say which run a row of scores belongs to."""
    about = {"method": method, "seed": seed, "part": part, "selected": selected, "status": "ok"}
    return about | {"setting": json.dumps(setting), "penalty": setting.get("delta", 0), **setting}


def best_run(validation: Sequence[Scores], metric: str, limits: Mapping[str, float]) -> int:
    """The run with the highest `metric` within the limits or, failing that, the nearest to them."""

    def rank(number: int) -> tuple[float, float]:
        scores = validation[number]
        return sum(max(scores[name] - limit, 0) for name, limit in limits.items()), -scores[metric]

    return min(range(len(validation)), key=rank)
