"""Guarded: an encoder that holds against non-linear attackers, within a stated budget."""

import copy
import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from fairrep.encoders.base import Encoder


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
        # Only fitting needs torch, which takes seconds to import.
        from fairrep.encoders.guarded.search import MOST_TRAINING_ROWS, Search

        x, targets, sensitive = self._read_training_rows(X, y, sensitive_features)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        sample = x[:: max(1, len(x) // MOST_TRAINING_ROWS)]
        self.mean_, extent = sample.mean(0, dtype=np.float64), np.ptp(sample, axis=0)
        # A rare 0/1 column would become huge at unit variance.
        spread = np.where(extent == 1, 0.5, sample.std(0, dtype=np.float64))
        self.scale_ = np.where(extent > 0, spread, np.inf)
        search = Search(self.max_auc, self.n_components, self.hidden, self.steps, seed)
        found = search.run(lambda rows: self._scaled(x[rows]), targets, sensitive)
        self.penalty_, self.validation_auc_ = found.penalty, found.verdict.auc
        self.layers_, self.n_components_ = found.layers, found.layers.skip.shape[1]
        self._report(found.verdict.met, found.verdict.confirmed, found.validation_rows)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(n, d) features to the (n, n_components_) embedding."""
        x = self._read_new_rows(X)
        blocks = np.array_split(x, 1 + len(x) // 8192)
        return np.vstack([self.layers_(self._scaled(block)) for block in blocks])

    def _scaled(self, x: np.ndarray) -> np.ndarray:
        return (x - self.mean_) / self.scale_

    def _report(self, met: bool, confirmed: bool, rows: int) -> None:
        if not met:
            closest = copy.copy(self)
            del self.n_components_  # what broke the budget must not be usable by accident
            raise BudgetError(
                f"no useful encoder meets max_auc={self.max_auc}: the closest leaves an attacker "
                f"AUC of {self.validation_auc_:.3f} on {rows:,} validation rows. The target itself "
                "may reveal the sensitive attribute; if that is acceptable, raise max_auc.",
                closest,
            )
        if not confirmed:
            warnings.warn(
                f"{rows:,} validation rows are too few to tell max_auc={self.max_auc} from noise; "
                f"the attackers reached {self.validation_auc_:.3f}. Audit it on more rows.",
                UnconfirmedBudgetWarning,
                stacklevel=3,
            )


class UnconfirmedBudgetWarning(UserWarning):
    """No leak was found, but there were too few rows to find one of the budget's size."""
