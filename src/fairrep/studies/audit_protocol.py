"""The audit of a sweep: fresh attackers on the test rows of its points."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairrep.core.labels import Labels
from fairrep.core.splits import Dataset, Split
from fairrep.encoders.sweep import Embedding
from fairrep.leakage import noise
from fairrep.leakage.attackers import ATTACKERS, Attack, run_attacks
from fairrep.leakage.audit import few_values, group_bounds
from fairrep.leakage.groups import Groups, groups_of
from fairrep.leakage.leak import NAN, Leak
from fairrep.leakage.metrics import highest

MANY_CLASSES = 50  # beyond this, trees are slow and attack selected points only
COLUMNS = [
    *("attacker", "attacker_auc", "null_auc", "attacker_balanced_accuracy"),
    *("worst_group_auc", "null_worst_group_auc", "auc_bound"),
]
QUICK_ATTACKERS = [name for name in ATTACKERS if name not in ("trees", "forest")]


def audit_sweep(
    dataset: Dataset, embeddings: Sequence[Embedding], points: pd.DataFrame, front_seeds: int
) -> pd.DataFrame:
    """`points` with the attackers' columns.

    Selected points are audited for every seed, their unpenalised twins for the first seed, and
    the whole sweep for the first `front_seeds` seeds.
    """
    seeds = points["seed"].unique()
    wanted = (
        points["selected"]
        | (points["unpenalised"] & (points["seed"] == seeds[0]))
        | points["seed"].isin(seeds[:front_seeds])
    )
    chosen = points[wanted & np.array([bool(embeddings[n].parts) for n in points["embedding"]])]
    asked = list(zip(chosen["embedding"], chosen["selected"], strict=True))
    # Equal embeddings load as one array, and two settings may give the same one.
    keys = [(embeddings[n].split, *map(id, embeddings[n].parts.values()), on) for n, on in asked]
    attacks = {
        key: _attacks(embeddings[n], dataset[embeddings[n].split], selected)
        for key, (n, selected) in zip(keys, asked, strict=True)
    }
    leaks = iter(run_attacks([attack for of_point in attacks.values() for attack in of_point]))
    found = {key: _summary(own[0].z, [next(leaks) for _ in own]) for key, own in attacks.items()}
    return points.join(pd.DataFrame([found[key] for key in keys], chosen.index, COLUMNS))


def _attacks(embedding: Embedding, split: Split, selected: bool) -> list[Attack]:
    z, y = embedding.parts, split.y_classes["test"]
    return [
        Attack(
            z["test"],
            test,
            y,
            split.seed,
            ATTACKERS if selected or test.s.classes <= MANY_CLASSES else QUICK_ATTACKERS,
            taught=(z["train"], train),
        )
        for train, test in _divisions(split)
    ]


def _divisions(split: Split) -> list[tuple[Groups, Groups]]:
    """The same groups among the training rows and among the test rows."""
    train, test = split.train, split.parts["test"]
    rows = np.split(np.arange(len(train.x) + len(test.x)), [len(train.x)])
    people = None
    if train.people is not None and test.people is not None:
        people = np.concatenate([train.people, test.people])
    s, y = Labels.joined([train.s, test.s]), Labels.joined([train.y, test.y])
    return [
        (one.take(rows[0]), one.take(rows[1])) for one in groups_of(s, y, "independent", people)
    ]


def _summary(z: np.ndarray, leaks: Sequence[Leak]) -> list[float | str]:
    """In the order of `COLUMNS`."""
    strongest, values = max(leaks, key=lambda leak: leak.score), few_values(z)
    errors = np.concatenate([leak.errors[leak.scored] for leak in leaks])
    bounds = [] if values is None else [group_bounds(leak.groups, values).max() for leak in leaks]
    return [
        *(strongest.attacker, strongest.score, strongest.null, strongest.balanced_accuracy),
        highest(leak.worst_group_auc for leak in leaks),
        noise.null_of_worst(errors),
        max(bounds, default=NAN),
    ]
