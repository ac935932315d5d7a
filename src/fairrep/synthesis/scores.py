"""Scores of generated rows, for the pipeline and the command line alike."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.leakage import metrics, noise
from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.gaps import gap_of
from fairrep.leakage.groups import Groups
from fairrep.leakage.leak import Leak
from fairrep.leakage.probes import Task, run_probes
from fairrep.leakage.verdict import judge
from fairrep.synthesis.codec import Codec, Column
from fairrep.synthesis.realism import input_distance, measure_realism, worst_column

if TYPE_CHECKING:  # tables are scored without torch
    from fairrep.synthesis.reprogram import Generated, Reprogrammed

Scores = dict[str, Any]
ATTACKED_ROWS = 3000


def attribute(column: pd.Series) -> Attribute:
    codes, classes = pd.factorize(column, sort=True, use_na_sentinel=False)
    return Attribute(str(column.name), codes, len(classes), [str(one) for one in classes])


def prediction_scores(actual: pd.Series, predicted: pd.Series, groups: pd.Series) -> Scores:
    truth, guess = np.split(attribute(pd.concat([actual, predicted])).values, 2)
    return {
        "target_accuracy": metrics.accuracy(truth, guess),
        "target_balanced_accuracy": metrics.balanced_accuracy(truth, guess),
        "target_majority_rate": metrics.majority_rate(truth),
        "parity_gap": metrics.parity_gap(guess, attribute(groups).values),
    }


def attack(z: np.ndarray, groups: pd.Series, seed: int) -> Leak:
    return run_attacks([Attack(z, Groups.of(attribute(groups)), seed=seed)])[0]


def leak_scores(leak: Leak, waive_under: int = 0) -> Scores:
    """The limits are those of the worst group."""
    limits = leak.limits()
    return {
        "attacker_auc": leak.score,
        "attacker_balanced_accuracy": leak.balanced_accuracy,
        "worst_group_auc": leak.worst_group_auc,
        "attacker_auc_lower": limits["lower"].max(),
        "attacker_auc_upper": judge(limits, 1, certified=False, waive_under=waive_under).bound,
    }


def gap_scores(table: pd.DataFrame, roles: tuple[str, str]) -> Scores:
    """The largest difference between two groups in the share of a label, and its limits."""
    labels, groups = (attribute(table[name]) for name in roles)
    return gap_of(labels.values, [Groups.of(groups)]).scores("label_parity_gap")


def noise_floor(real: pd.DataFrame, other: pd.DataFrame, codec: Codec, groups: pd.Series) -> Scores:
    """What the measures show for as many `other` real rows, and attackers for mere noise."""
    realism = measure_realism(real, other.sample(min(len(real), len(other)), random_state=0), codec)
    errors = noise.standard_errors(Groups.of(attribute(groups)))
    return realism | {"attacker_auc": noise.null_of_mean(errors)}


def table_scores(
    table: pd.DataFrame, real: pd.DataFrame, roles: tuple[str, str], codec: Codec, seed: int
) -> Scores:
    """How fair a synthetic table is, and how a classifier trained on it does on `real` rows."""
    label, protected = roles
    attacked, others = table[:ATTACKED_ROWS], codec.only(set(codec.names) - {protected})
    return (
        gap_scores(table, roles)
        | utility_scores(table, real, label, protected, codec, seed)
        | leak_scores(attack(others.encode(attacked), attacked[protected], seed))
    )


def row_scores(model: Reprogrammed, generated: Generated, rows: pd.DataFrame) -> Scores:
    """How well the rows that were generated from `rows` predict, and how like them they are."""
    scores = prediction_scores(
        rows[model.labels.name], generated.predicted, rows[model.groups.name]
    )
    compared = rows, generated.carried, model.carried
    return scores | worst_column(*compared) | {"input_distance": input_distance(*compared)}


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
