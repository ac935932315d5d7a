"""The paper's protocol: probes learn on the encoder's own training rows.

It scores accuracy, so it reads a quantity as its bands and several columns as their combinations.
"""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.splits import Dataset, Split
from fairrep.encoders.sweep import Embedding
from fairrep.leakage import metrics
from fairrep.leakage.probes import Task, run_probes
from fairrep.studies.linear_probes import LINEAR_PROBES
from fairrep.studies.row_errors import SUFFIX, balanced_influence, by_block

COLLAPSE_ROWS = 4000
COLLAPSE_MARGIN = 0.01
BATCH = 64  # embeddings probed at a time, which bounds the memory that predictions take


def probe_sweep(
    dataset: Dataset, embeddings: Sequence[Embedding], probes: Mapping[str, str]
) -> pd.DataFrame:
    """A row per embedding and held-out part. `probes` names the `target` and `adversary` kinds."""
    records = [
        {**_describe(number, embedding, dataset[embedding.split]), "part": part}
        for number, embedding in enumerate(embeddings)
        for part in _held_out(dataset[embedding.split])
    ]
    by_key = {(record["embedding"], record["part"]): record for record in records}
    fitted = [number for number, embedding in enumerate(embeddings) if embedding.parts]
    alike = {id(embeddings[number].parts["train"]): number for number in fitted}
    fitted.sort(key=lambda number: alike[id(embeddings[number].parts["train"])])
    for start in range(0, len(fitted), BATCH):
        numbers = fitted[start : start + BATCH]
        pairs = [(embeddings[n], dataset[embeddings[n].split]) for n in numbers]
        targets = _predict(probes["target"], [_target_task(*pair) for pair in pairs])
        adversaries = _predict(probes["adversary"], [_adversary_task(*pair) for pair in pairs])
        for number, (_, split), target, adversary in zip(
            numbers, pairs, targets, adversaries, strict=True
        ):
            for position, part in enumerate(_held_out(split)):
                record = by_key[number, part]
                record |= _scores(split, part, target[position], adversary[position])
                if _collapsed(split.y_classes["train"].values[_sample(split)], target[-1]):
                    record["status"] = "collapsed"
    return pd.DataFrame(records)


def _predict(kind: str, tasks: Sequence[Task]) -> list[list[np.ndarray]]:
    """Equal embeddings load as one array. They share a probe, unless its seed tells them apart."""
    linear = kind in LINEAR_PROBES
    keys = [(id(one.z), one.labels.values.tobytes(), linear or (one.seed,)) for one in tasks]
    shared: dict[Hashable, Task] = {}
    for key, task in zip(keys, tasks, strict=True):
        first = shared.setdefault(key, replace(task, held_out=[]))
        shared[key] = replace(first, held_out=[*first.held_out, *task.held_out])
    if linear:
        found = [LINEAR_PROBES[kind](one.z, one.labels, one.held_out) for one in shared.values()]
    else:
        found = run_probes(kind, list(shared.values()))
    outputs = dict(zip(shared, map(iter, found), strict=True))
    return [
        [next(outputs[key]) for _ in one.held_out] for key, one in zip(keys, tasks, strict=True)
    ]


def _held_out(split: Split) -> list[str]:
    return [part for part in split.parts if part != "train"]


def _sample(split: Split) -> np.ndarray:
    return _shuffled(len(split.train.x))[:COLLAPSE_ROWS]


@cache
def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)


def _target_task(embedding: Embedding, split: Split) -> Task:
    """Its last predictions are on training rows, to tell whether the embedding has collapsed."""
    z = embedding.parts
    predicted = [*(z[part] for part in _held_out(split)), z["train"][_sample(split)]]
    return Task(z["train"], split.y_classes["train"], predicted, split.seed)


def _adversary_task(embedding: Embedding, split: Split) -> Task:
    z = embedding.parts
    predicted = [z[part] for part in _held_out(split)]
    return Task(z["train"], split.s_classes["train"], predicted, split.seed)


def _describe(number: int, embedding: Embedding, split: Split) -> dict[str, Any]:
    others = dict(embedding.setting)
    # In a user's method these names may mean something else, as in penalty="l1".
    weights = [name for name in ("lam", "penalty") if type(others.get(name)) in (int, float)]
    penalty = others.pop(weights[0]) if weights else 0.0
    return {
        "embedding": number,
        "seed": split.seed,
        "setting": json.dumps(others, sort_keys=True),
        "penalty": penalty,
        "status": embedding.status,
        **embedding.notes,
    }


def _collapsed(y: np.ndarray, probabilities: np.ndarray) -> bool:
    """The target's probe does no better than a constant guess, even on its training rows."""
    chance = 1 / len(np.unique(y))
    return metrics.balanced_accuracy(y, probabilities.argmax(1)) <= chance + COLLAPSE_MARGIN


def _scores(split: Split, part: str, target: np.ndarray, adversary: np.ndarray) -> dict[str, Any]:
    y, s = split.y_classes[part].values, split.s_classes[part].values
    predicted, guessed = target.argmax(1), adversary.argmax(1)
    accuracy, majority = metrics.accuracy(s, guessed), metrics.majority_rate(s)
    return {
        "target_accuracy": metrics.accuracy(y, predicted),
        "target_balanced_accuracy": metrics.balanced_accuracy(y, predicted),
        "target_majority_rate": metrics.majority_rate(y),
        "parity_gap": metrics.parity_gap(predicted, s),
        "adversary_accuracy": accuracy,
        "adversary_balanced_accuracy": metrics.balanced_accuracy(s, guessed),
        "adversary_auc": metrics.macro_auc(s, adversary),
        "adversary_delta": abs(accuracy - majority),
        "majority_rate": majority,
        "balanced_chance": 1 / len(np.unique(s)),
        "constant_target_accuracy": _constant_guess(split.y_classes["train"].values, y),
        "constant_adversary_accuracy": _constant_guess(split.s_classes["train"].values, s),
    } | (_row_errors(y == predicted, s == guessed, s) if part == "test" else {})


def _constant_guess(train: np.ndarray, held_out: np.ndarray) -> float:
    """What a probe scores on an encoder that outputs nothing; the mean where classes tie."""
    counts = np.bincount(train)
    commonest = np.flatnonzero(counts == counts.max())
    return float(np.isin(held_out, commonest).mean() / len(commonest))


def _row_errors(kept: np.ndarray, found: np.ndarray, s: np.ndarray) -> dict[str, str]:
    """`kept` and `found` say where the target's probe and the adversary are right."""
    excess = found.astype(float) - (s == np.bincount(s).argmax())
    per_row = {
        "target_accuracy": kept,
        "adversary_accuracy": found,
        "adversary_balanced_accuracy": balanced_influence(s, found),
        "adversary_delta": np.copysign(1, excess.mean()) * excess,
    }
    return {metric + SUFFIX: by_block(values) for metric, values in per_row.items()}
