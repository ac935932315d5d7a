"""Cross-fitted models of a label: a linear model, and boosted trees on what it leaves."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from scipy.special import softmax

from fairrep.core.labels import Attribute
from fairrep.core.parallel import in_parallel
from fairrep.encoders.guarded.linear import Linear, fit_linear, fit_logistic
from fairrep.encoders.guarded.trees import Trees

TREE_OPTIONS: dict[str, Any] = {
    "learning_rate": 0.2,
    "num_leaves": 16,
    "min_data_in_leaf": 20,
    "lambda_l2": 5.0,
    "max_delta_step": 3.0,  # where the linear model is sure and wrong, a Newton step is huge
    "use_missing": False,
    "force_row_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
MOST_ROUNDS, MOST_TREES, PATIENCE, LEAST_GAIN = 200, 1200, 10, 5e-5
ROWS_A_NUMBER, FEW_BINS, LEAST_SPLIT = 10, 31, 0.01
MOST_TREE_CLASSES, MOST_TREE_COLUMNS = 40, 1000
FEWEST_ROWS, FEWEST_ROWS_A_CLASS = 100, 20  # for anything but the closed form
BLOCK_VALUES = 2**19


@dataclass(frozen=True)
class Predictor:
    """The mean of the folds' models, in logits."""

    weights: np.ndarray
    offsets: np.ndarray
    trees: Trees | None

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """(rows, classes) probabilities, or (rows, 1) values of a quantity."""
        scores = x @ self.weights + self.offsets
        if self.trees:
            scores[:, -self.trees.outputs :] += self.trees(x)
        return _predictions(scores)


def predict(predictors: Sequence[Predictor], x: np.ndarray) -> np.ndarray:
    """The predictors' outputs side by side."""
    for predictor in predictors:
        if predictor.trees:
            predictor.trees(x[:1])  # builds its booster once, and not in each thread
    blocks = np.array_split(x, min(len(x), 2 + x.size // BLOCK_VALUES))
    return np.vstack(in_parallel(lambda rows: np.hstack([one(rows) for one in predictors]), blocks))


def cross_fit_predictors(
    x: np.ndarray, labels: Sequence[Attribute], folds: np.ndarray
) -> tuple[list[Predictor], list[np.ndarray]]:
    """Per label, its predictor, and each row's prediction by the model that never trained on it."""
    masks = [folds == k for k in np.unique(folds)]
    fits = in_parallel(lambda task: _fit(x, *task), itertools.product(labels, masks))
    predictors, outputs = [], []
    for start in range(0, len(fits), len(masks)):
        linears, boosters, scores = zip(*fits[start : start + len(masks)], strict=True)
        weights, offsets = (np.mean(parts, axis=0) for parts in zip(*linears, strict=True))
        grown = [booster for booster in boosters if booster]
        trees = Trees.of(grown, 1 / len(masks)) if grown else None
        predictors.append(Predictor(weights, offsets, trees))
        outputs.append(np.empty((len(x), len(offsets))))
        for mask, part in zip(masks, scores, strict=True):
            outputs[-1][mask] = _predictions(part)
    return predictors, outputs


def _fit(
    x: np.ndarray, labels: Attribute, held_out: np.ndarray
) -> tuple[Linear, lightgbm.Booster | None, np.ndarray]:
    """One fold's model, and its scores of the held-out rows."""
    parts = [(x[rows], labels.take(rows)) for rows in (~held_out, held_out)]
    linear = weights, offsets = fit_linear(*parts[0], *parts[1])
    scores = [rows @ weights + offsets for rows, _ in parts]
    if len(scores[0]) < max(FEWEST_ROWS, FEWEST_ROWS_A_CLASS * labels.classes):
        return linear, None, scores[1]
    if labels.classes > MOST_TREE_CLASSES or x.shape[1] > MOST_TREE_COLUMNS:
        if len(np.unique(parts[0][1].values)) > 1 and labels.classes:
            logistic = weights, offsets = fit_logistic(*parts[0])
            other = parts[1][0] @ weights + offsets
            if _loss(other, parts[1][1]) < _loss(scores[1], parts[1][1]):
                return logistic, None, other
        return linear, None, scores[1]
    outputs = labels.classes if labels.classes > 2 else 1
    objective = "multiclass" if outputs > 1 else "binary" if labels.classes else "regression"
    options = TREE_OPTIONS | _narrowed(parts[0][0])
    train, validation = (
        lightgbm.Dataset(rows, part.values, init_score=_starts(start))
        for (rows, part), start in zip(parts, scores, strict=True)
    )
    booster = lightgbm.train(
        options | {"objective": objective, "num_class": outputs},
        train,
        min(MOST_ROUNDS, MOST_TREES // outputs),
        [validation.set_reference(train)],
        callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False, min_delta=LEAST_GAIN)],
    )
    boosted = scores[1].copy()
    added = booster.predict(parts[1][0], raw_score=True, num_threads=1)
    boosted[:, -outputs:] += np.reshape(added, (len(boosted), -1))
    if _loss(boosted, parts[1][1]) < _loss(scores[1], parts[1][1]) - LEAST_GAIN:
        return linear, booster, boosted
    return linear, None, scores[1]


def _narrowed(x: np.ndarray) -> dict[str, Any]:
    """Few rows of many numbers: every tree would try more thresholds than the rows can judge."""
    if len(x) >= ROWS_A_NUMBER * x.shape[1]:
        return {}
    values = np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
    share = len(x) / (ROWS_A_NUMBER * max(1, np.sum(values > FEW_BINS)))
    narrow = {"feature_fraction": share, "max_bin": FEW_BINS, "min_gain_to_split": LEAST_SPLIT}
    by_column = {"force_row_wise": False, "force_col_wise": True}  # or each tree copies its columns
    return narrow | by_column if share < 1 else {}


def _starts(scores: np.ndarray) -> np.ndarray:
    """LightGBM takes one logit for two classes."""
    return scores if scores.shape[1] > 2 else scores[:, -1] - scores[:, :-1].sum(1)


def _predictions(scores: np.ndarray) -> np.ndarray:
    return scores if scores.shape[1] == 1 else softmax(np.asfortranarray(scores), axis=1)


def _loss(scores: np.ndarray, labels: Attribute) -> float:
    if not labels.classes:
        return float(np.square(scores[:, 0] - labels.values).mean())
    return -float(
        np.log(_predictions(scores)[np.arange(len(scores)), labels.values] + 1e-15).mean()
    )
