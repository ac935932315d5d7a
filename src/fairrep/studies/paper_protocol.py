"""The paper's protocol: probes learn on the encoder's own training rows."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.core.splits import Dataset, Rows, Split
from fairrep.encoders.sweep import Embedding
from fairrep.leakage import metrics
from fairrep.leakage.probes import Task, run_probes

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
    for start in range(0, len(fitted), BATCH):
        numbers = fitted[start : start + BATCH]
        pairs = [(embeddings[n], dataset[embeddings[n].split]) for n in numbers]
        targets = run_probes(probes["target"], [_task(*pair, "y") for pair in pairs])
        adversaries = run_probes(probes["adversary"], [_task(*pair, "s") for pair in pairs])
        for number, (_, split), target, adversary in zip(
            numbers, pairs, targets, adversaries, strict=True
        ):
            for position, part in enumerate(_held_out(split)):
                record = by_key[number, part]
                record |= _scores(split.parts[part], target[position], adversary[position])
                if _collapsed(split.train.y[_sample(split)], target[-1]):
                    record["status"] = "collapsed"
    return pd.DataFrame(records)


def attribute_of(split: Split, part: str, name: str) -> Attribute:
    classes = max(getattr(rows, name).max() for rows in split.parts.values()) + 1
    return Attribute(name, getattr(split.parts[part], name), int(classes))


def _held_out(split: Split) -> list[str]:
    return [part for part in split.parts if part != "train"]


def _sample(split: Split) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(split.train.y))[:COLLAPSE_ROWS]


def _task(embedding: Embedding, split: Split, name: str) -> Task:
    z = embedding.parts
    held_out = [z[part] for part in _held_out(split)]
    if name == "y":
        held_out.append(z["train"][_sample(split)])
    return Task(z["train"], attribute_of(split, "train", name), held_out, split.seed)


def _describe(number: int, embedding: Embedding, split: Split) -> dict[str, Any]:
    setting = embedding.setting
    others = {name: value for name, value in setting.items() if name not in ("lam", "penalty")}
    return {
        "embedding": number,
        "seed": split.seed,
        "setting": json.dumps(others, sort_keys=True),
        "penalty": setting.get("lam", setting.get("penalty", 0.0)),
        "status": embedding.status,
        **embedding.notes,
    }


def _collapsed(y: np.ndarray, probabilities: np.ndarray) -> bool:
    """The target's probe does no better than a constant guess, even on its training rows."""
    chance = 1 / len(np.unique(y))
    return metrics.balanced_accuracy(y, probabilities.argmax(1)) <= chance + COLLAPSE_MARGIN


def _scores(rows: Rows, target: np.ndarray, adversary: np.ndarray) -> dict[str, float]:
    y, s = target.argmax(1), adversary.argmax(1)
    accuracy, majority = metrics.accuracy(rows.s, s), metrics.majority_rate(rows.s)
    return {
        "target_accuracy": metrics.accuracy(rows.y, y),
        "target_balanced_accuracy": metrics.balanced_accuracy(rows.y, y),
        "target_majority_rate": metrics.majority_rate(rows.y),
        "parity_gap": metrics.parity_gap(y, rows.s),
        "adversary_accuracy": accuracy,
        "adversary_balanced_accuracy": metrics.balanced_accuracy(rows.s, s),
        "adversary_auc": metrics.macro_auc(rows.s, adversary),
        "adversary_delta": abs(accuracy - majority),
        "majority_rate": majority,
        "balanced_chance": 1 / len(np.unique(rows.s)),
    }
