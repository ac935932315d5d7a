"""Guarded's search: train every penalty, and let the attackers choose on validation rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax

from fairrep.core.labels import Attribute
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.guarded.layers import Layers
from fairrep.encoders.guarded.network import train_guarded
from fairrep.encoders.training import Options
from fairrep.leakage.attackers import FOLDS, deal
from fairrep.leakage.audit import FEWEST_ROWS, require_enough_rows
from fairrep.leakage.budget import (
    USEFUL,
    Verdict,
    attacker_aucs,
    choose_within_budget,
    gain,
    least_gain,
)

PENALTIES = (0.0, 1.5, 4.0, 8.0, 14.0, 25.0, 60.0)
VALIDATION_EVERY = 4
MOST_VALIDATION_ROWS = 20_000
MOST_TRAINING_ROWS = 200_000
MOST_COMPONENTS = 64


@dataclass(frozen=True)
class Found:
    layers: Layers
    penalty: float
    verdict: Verdict
    validation_rows: int


@dataclass(frozen=True)
class Search:
    """Guarded's parameters, with its seed drawn."""

    max_auc: float
    size: int | None
    hidden: int
    steps: int | None
    seed: int

    def run(
        self,
        scaled: Callable[[np.ndarray], np.ndarray],
        targets: Sequence[Attribute],
        sensitive: Sequence[Attribute],
    ) -> Found:
        """`scaled` gives the features of some rows, so that a large table is never copied whole."""
        fit_rows, held_out = _split(targets[0], sensitive, self.seed)

        def labels(rows: np.ndarray) -> tuple[list[Attribute], list[Attribute]]:
            return [one.take(rows) for one in targets], [one.take(rows) for one in sensitive]

        def networks(rows: np.ndarray, penalties: Sequence[float]) -> list[Layers]:
            x = scaled(rows)
            return train_guarded(x, *labels(rows), penalties, self._options(x, targets), self.seed)

        candidates = networks(fit_rows, PENALTIES)
        verdict = self._choose(candidates, scaled(held_out), *labels(held_out))
        layers, penalty = candidates[verdict.choice], PENALTIES[verdict.choice]
        if not verdict.confirmed:
            # So few rows cannot vouch for one network, and it needs all of them more.
            (layers,) = networks(np.union1d(fit_rows, held_out), [penalty])
        return Found(layers, penalty, verdict, len(held_out))

    def _options(self, x: np.ndarray, targets: Sequence[Attribute]) -> Options:
        rows, columns = x.shape
        size = min(MOST_COMPONENTS, sum(max(target.classes - 1, 1) for target in targets))
        batch_size = int(np.clip(rows // 4, 256, 2048))
        return Options(
            steps=self.steps or int(np.clip(30 * rows / batch_size, 150, 1000)),
            batch_size=batch_size,
            # Few rows with many columns are quickly memorised: stay near SARL's solution.
            learning_rate=0.02 * min(1.0, rows / (100 * columns)),
            weight_decay=0.1,
            hidden=self.hidden,
            size=self.size or size,
        )

    def _choose(
        self, candidates: list[Layers], x: np.ndarray, y: list[Attribute], s: list[Attribute]
    ) -> Verdict:
        embeddings = [layers(x) for layers in candidates]
        gains = np.array(
            [_gain(one.predict(z), y) for one, z in zip(candidates, embeddings, strict=True)]
        )
        least = max(USEFUL, min(least_gain(y[0]), gains.max() / 2))
        useful = [int(k) for k in np.argsort(-gains, kind="stable") if gains[k] > least]
        if not useful:
            raise NothingToKeepError("nothing useful can be kept: X tells nothing about y")
        aucs = (attacker_aucs(embeddings[k], y[0], s, self.seed) for k in useful)
        verdict = choose_within_budget(aucs, s, self.max_auc)
        return replace(verdict, choice=useful[verdict.choice])


def _split(
    target: Attribute, sensitive: Sequence[Attribute], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    rows = len(target.values)
    if rows < VALIDATION_EVERY * FEWEST_ROWS:
        raise ValueError(
            f"Guarded needs {VALIDATION_EVERY * FEWEST_ROWS} rows to check its budget, "
            f"not n_samples={rows}; use SARL"
        )
    every = max(VALIDATION_EVERY, rows // MOST_VALIDATION_ROWS)
    if any(rows / every < FOLDS * attribute.classes for attribute in sensitive):
        every = 2  # the attackers need some rows of a class in each of their folds
    held_out = deal(sensitive[0], target, every, np.random.default_rng(seed)) == 0
    for attribute in sensitive:
        require_enough_rows(attribute.take(held_out))
    fit_rows = np.random.default_rng(seed).permutation(np.flatnonzero(~held_out))
    return np.sort(fit_rows[:MOST_TRAINING_ROWS]), np.flatnonzero(held_out)


def _gain(outputs: np.ndarray, targets: Sequence[Attribute]) -> float:
    """The mean gain of a network's own predictions over the targets."""
    ends = np.cumsum([target.classes or 1 for target in targets])
    gains = [
        gain(target, log_softmax(output, axis=1) if target.classes else output)
        for target, output in zip(targets, np.split(outputs, ends[:-1], axis=1), strict=True)
    ]
    return float(np.mean(gains))
