"""The audit of a sweep: fresh attackers on the test rows of its points."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairrep.core.splits import Dataset, Split
from fairrep.encoders.sweep import Embedding
from fairrep.leakage.attackers import ATTACKERS, Attack, null_score, run_attacks

MANY_CLASSES = 50  # beyond this, trees are slow and attack selected points only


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
    attacks = [
        _attack(embeddings[n].parts["test"], dataset[embeddings[n].split], selected)
        for n, selected in zip(chosen["embedding"], chosen["selected"], strict=True)
    ]
    found = [(leak.score, leak.balanced_accuracy, leak.attacker) for leak in run_attacks(attacks)]
    columns = ["attacker_auc", "attacker_balanced_accuracy", "attacker"]
    return points.join(pd.DataFrame(found, chosen.index, columns))


def noise_level(dataset: Dataset) -> float:
    """The AUC that attackers reach 1 time in 20 on these test labels, given only noise."""
    split = next(split for split in dataset if "test" in split.parts)
    noise = np.random.default_rng(0).standard_normal((len(split.parts["test"].x), 2))
    return null_score(_attack(noise, split, selected=False))


def _attack(z: np.ndarray, split: Split, selected: bool) -> Attack:
    s, y = split.s_classes["test"], split.y_classes["test"]
    attackers = ATTACKERS if selected or s.classes <= MANY_CLASSES else ("logistic", "mlp")
    return Attack(z, s, y, split.seed, attackers)
