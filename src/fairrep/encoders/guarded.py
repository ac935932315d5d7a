"""Guarded: an encoder that holds against non-linear attackers, within a stated budget."""

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from fairrep.attributes import Attribute
from fairrep.encoders.base import Encoder, NothingToKeepError
from fairrep.encoders.guarded_network import Layers, train_guarded
from fairrep.encoders.training import Options
from fairrep.evaluation.attackers import FOLDS, deal
from fairrep.evaluation.audit import FEWEST_ROWS, require_enough_rows
from fairrep.evaluation.budget import (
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


class BudgetError(ValueError):
    """No useful encoder meets the budget. `closest` is the fitted one that came nearest."""

    def __init__(self, message: str, closest: Any = None) -> None:
        super().__init__(message)
        self.closest = closest


class Guarded(Encoder):
    """A small network whose embedding keeps y while fresh attackers stay within `max_auc` on s.

    Several penalties are trained side by side on three quarters of the rows. The most useful one
    that the audit's attackers find within the budget on the other quarter is kept. If there is
    none, `fit` raises `BudgetError`.

    Parameters
    ----------
    max_auc : the budget, for every sensitive attribute; 0.5 is chance. For a quantity it is
        turned into an R², 0.55 into 0.008.
    n_components : the embedding's size; by default one per target class less one, up to 64.
    hidden : units in the hidden layer.
    steps : training steps; by default about 30 passes, from 150 to 1,000 steps.
    random_state : seeds the split, the start and the batches.

    Attributes
    ----------
    penalty_ : the chosen weight of the adversary's R².
    validation_auc_ : the strongest attacker's AUC on the validation rows.
    """

    _parameter_constraints: dict[str, list[Any]] = {
        "max_auc": [Interval(Real, 0.5, 1, closed="both")],
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
        "hidden": [Interval(Integral, 1, None, closed="left")],
        "steps": [Interval(Integral, 1, None, closed="left"), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        max_auc: float = 0.55,
        *,
        n_components: int | None = None,
        hidden: int = 32,
        steps: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.max_auc = max_auc
        self.n_components = n_components
        self.hidden = hidden
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None) -> Self:
        """`X` is (n, d); `y` and `sensitive_features` are (n,) or (n, k) labels or numbers."""
        x, targets, sensitive = self._read_training_rows(X, y, sensitive_features)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        fit_rows, held_out = _split(targets[0], sensitive, seed)
        sample = x[:: max(1, len(x) // MOST_TRAINING_ROWS)]
        self.mean_, extent = sample.mean(0, dtype=np.float64), np.ptp(sample, axis=0)
        # A rare 0/1 column would become huge at unit variance.
        spread = np.where(extent == 1, 0.5, sample.std(0, dtype=np.float64))
        self.scale_ = np.where(extent > 0, spread, np.inf)

        def networks(rows: np.ndarray, penalties: Sequence[float]) -> list[Layers]:
            y, s = ([one.take(rows) for one in group] for group in (targets, sensitive))
            options = self._options(len(rows), targets)
            return train_guarded(self._scaled(x[rows]), y, s, penalties, options, seed)

        candidates = networks(fit_rows, PENALTIES)
        y, s = ([one.take(held_out) for one in group] for group in (targets, sensitive))
        verdict = self._choose(candidates, self._scaled(x[held_out]), y, s, seed)
        self.penalty_, self.validation_auc_ = PENALTIES[verdict.choice], verdict.auc
        self.layers_ = candidates[verdict.choice]
        if not verdict.confirmed:
            # So few rows cannot vouch for one network, and it needs all of them more.
            (self.layers_,) = networks(np.union1d(fit_rows, held_out), [self.penalty_])
        self.n_components_ = self.layers_.skip.shape[1]
        self._report(verdict, len(held_out))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(n, d) features to the (n, n_components_) embedding."""
        x = self._read_new_rows(X)
        blocks = np.array_split(x, 1 + len(x) // 8192)
        return np.vstack([self.layers_(self._scaled(block)) for block in blocks])

    def _scaled(self, x: np.ndarray) -> np.ndarray:
        return (x - self.mean_) / self.scale_

    def _options(self, rows: int, targets: Sequence[Attribute]) -> Options:
        size = min(MOST_COMPONENTS, sum(max(target.classes - 1, 1) for target in targets))
        batch_size = int(np.clip(rows // 4, 256, 2048))
        return Options(
            steps=self.steps or int(np.clip(30 * rows / batch_size, 150, 1000)),
            batch_size=batch_size,
            # Few rows with many columns are quickly memorised: stay near SARL's solution.
            learning_rate=0.02 * min(1.0, rows / (100 * len(self.mean_))),
            weight_decay=0.1,
            hidden=self.hidden,
            size=self.n_components or size,
        )

    def _choose(
        self,
        candidates: list[Layers],
        x: np.ndarray,
        y: list[Attribute],
        s: list[Attribute],
        seed: int,
    ) -> Verdict:
        embeddings = [layers(x) for layers in candidates]
        gains = np.array(
            [_gain(one.predict(z), y) for one, z in zip(candidates, embeddings, strict=True)]
        )
        least = max(USEFUL, min(least_gain(y[0]), gains.max() / 2))
        useful = [int(k) for k in np.argsort(-gains, kind="stable") if gains[k] > least]
        if not useful:
            raise NothingToKeepError("nothing useful can be kept: X tells nothing about y")
        aucs = (attacker_aucs(embeddings[k], y[0], s, seed) for k in useful)
        verdict = choose_within_budget(aucs, s, self.max_auc)
        return replace(verdict, choice=useful[verdict.choice])

    def _report(self, verdict: Verdict, rows: int) -> None:
        if not verdict.met:
            closest = copy.copy(self)
            del self.n_components_  # what broke the budget must not be usable by accident
            raise BudgetError(
                f"no useful encoder meets max_auc={self.max_auc}: the closest leaves an attacker "
                f"AUC of {verdict.auc:.3f} on {rows:,} validation rows. The target itself may "
                "reveal the sensitive attribute; if that is acceptable, raise max_auc.",
                closest,
            )
        if not verdict.confirmed:
            warnings.warn(
                f"{rows:,} validation rows are too few to tell max_auc={self.max_auc} from noise; "
                f"the attackers reached {verdict.auc:.3f}. Audit the encoder on more rows.",
                UnconfirmedBudgetWarning,
                stacklevel=3,
            )


class UnconfirmedBudgetWarning(UserWarning):
    """No leak was found, but there were too few rows to find one of the budget's size."""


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
