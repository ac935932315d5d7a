"""The attacker made of boosted trees."""

from typing import Any

import lightgbm
import numpy as np
from scipy.special import softmax

from fairrep.core.labels import Attribute
from fairrep.leakage.scaling import standardised

MOST_ROUNDS, FEWEST_ROUNDS, BOOSTED_TREES = 50, 4, 150  # boosting grows a tree per class and round
OFFERED_COLUMNS, OFFERS = (
    128,
    10,
)  # a tree sees at least so many columns, and a column so many trees
MANY_CLASSES, OTHERS_A_ROW, FEWEST_OTHERS = 20, 6, 400


def trees(z: np.ndarray, s: Attribute, new: np.ndarray, seed: int) -> np.ndarray:
    """For a quantity, its (rows, 1) values."""
    many, large = s.classes > 2, len(z) > 2000
    rounds = max(FEWEST_ROUNDS, BOOSTED_TREES // s.classes) if many else MOST_ROUNDS
    options = {
        "objective": "multiclass" if many else "binary" if s.classes else "regression",
        "num_class": s.classes if many else 1,
        "learning_rate": 0.3 if many else 0.15,
        "num_leaves": 31 if large else 8,
        "max_bin": 255 if large else 32,
        "min_data_in_leaf": int(np.clip(len(z) // 20, 2, 20)),
        "feature_fraction": min(1.0, max(OFFERED_COLUMNS / z.shape[1], OFFERS / rounds)),
        "lambda_l2": 1.0,
        "force_col_wise": True,
        "num_threads": 1,
        "seed": 0,
        "verbose": -1,
    }
    z, new = standardised(z, new, dtype=np.result_type(z, np.float32))
    if large and s.classes > MANY_CLASSES:
        return _class_by_class(z, s, new, options, rounds)
    booster = _boosted(lightgbm.Dataset(z, s.values, params=options), options, rounds)
    output = np.reshape(booster.predict(new, num_threads=1), (len(new), -1))
    return np.hstack([1 - output, output]) if s.classes == 2 else output


def _class_by_class(
    z: np.ndarray, s: Attribute, new: np.ndarray, options: dict[str, Any], rounds: int
) -> np.ndarray:
    """Each class against its own sample of the others, who would outnumber it many times."""
    options = options | {"objective": "binary", "num_class": 1, "learning_rate": 0.5}
    options |= {"num_leaves": 12, "max_bin": 32, "min_data_in_leaf": 5}
    everyone, random = lightgbm.Dataset(z, params=options).construct(), np.random.default_rng(0)
    logits = np.full((s.classes, len(new)), -np.inf, np.float32)
    for label in np.unique(s.values):
        own = s.values == label
        share = min(1.0, max(FEWEST_OTHERS, OTHERS_A_ROW * own.sum()) / len(z))
        rows = np.flatnonzero(own | (random.random(len(z)) < share))
        sample = everyone.subset(rows.tolist()).construct().set_label(own[rows])
        booster = _boosted(sample, options, rounds)
        scores = np.asarray(booster.predict(new, raw_score=True, num_threads=1))
        logits[label] = scores + np.log(share)
    return softmax(logits, axis=0).T


def _boosted(rows: lightgbm.Dataset, options: dict[str, Any], rounds: int) -> lightgbm.Booster:
    booster = lightgbm.Booster(options, rows)
    for _ in range(rounds):
        if booster.update():  # nothing is left to split
            break
    return booster
