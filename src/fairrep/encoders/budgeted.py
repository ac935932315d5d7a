"""What the encoders with a budget share: untouched rows, the one verdict, and the guards."""

import copy
import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, check_scalar

from fairrep.core.containers import native, require_same_order
from fairrep.encoders.assessment import Assessment, Trial, assess
from fairrep.encoders.base import Encoder
from fairrep.encoders.likeness import Likeness
from fairrep.encoders.problem import Problem

FEWEST_ROWS = 60


class BudgetError(ValueError):
    """The verdict is not `met`. `closest` is the encoder that was judged; it cannot be saved."""

    def __init__(self, message: str, closest: Any = None) -> None:
        super().__init__(message)
        self.closest = closest


class ReadingWarning(UserWarning):
    """A column was left out, or rows were taken for one person's."""


class BudgetedEncoder(Encoder):
    __metadata_request__fit = {"sensitive_features": True, "groups": True}
    max_auc: float | None
    criterion: str
    waive_under: int
    random_state: Any
    assessment_: Assessment | None = None  # of the fit; a saved file leaves it out

    def fit(self, X: Any, y: Any, *, sensitive_features: Any = None, groups: Any = None) -> Self:
        """`X` is (n, d); `y` and `sensitive_features` are (n,) or (n, k) labels or numbers.

        `groups` (n,) tells whose each row is. Without it, columns that name people and exact
        repeats of rows are looked for.
        """
        problem = self._pose(X, y, sensitive_features, groups)
        self.likeness_ = Likeness.of(problem.x, problem.features, problem.rows_per_person)
        trial = self._train(problem)
        self.assessment_ = (
            assess(problem, trial, self.likeness_, self.waive_under) if trial else None
        )
        self.unsafe_targets_ = self.assessment_.unsafe_targets if self.assessment_ else {}
        if self.assessment_ and not self.assessment_.verdict.met:
            closest = copy.copy(self)
            del self.n_components_  # what broke the budget must not be usable by accident
            raise BudgetError(self.assessment_.refusal(self._call_with), closest)
        return self

    def transform(self, X: Any, *, check_rows: bool = True) -> np.ndarray:
        """(n, d) features to the (n, n_components_) output.

        Rows unlike those of the fit raise `UnlikeRowsError`, unless `check_rows` is off.
        """
        x = self._read_new_rows(X)
        if check_rows and self.max_auc is not None:
            self.likeness_.require(x, self.features_)
        return self._encode(x)

    def save(self, path: Any, *, include_rows: bool = False) -> None:
        if self.assessment_ and not self.assessment_.verdict.met:
            raise BudgetError(f"this encoder is not saved. {self.assessment_.verdict}")
        super().save(path, include_rows=include_rows)

    def _train(self, problem: Problem) -> Trial | None:
        """Set the fitted attributes, and try them on the held-out rows if there is a budget."""
        raise NotImplementedError

    def _encode(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        if self.max_auc is not None and not 0.5 <= check_scalar(self.max_auc, "max_auc", Real) <= 1:
            raise ValueError(f"max_auc must be from 0.5 to 1, not {self.max_auc}")
        check_scalar(self.waive_under, "waive_under", Integral, min_val=0)

    def _pose(self, X: Any, y: Any, sensitive_features: Any, groups: Any) -> Problem:
        require_same_order(X=X, y=y, sensitive_features=sensitive_features, groups=groups)
        X = native(X)
        is_table = isinstance(X, pd.DataFrame)
        inputs, targets, sensitive = self._read_labelled(X, y, sensitive_features, is_table)
        if self.max_auc is not None and len(inputs) < FEWEST_ROWS:
            raise ValueError(
                f"checking a budget needs {FEWEST_ROWS} rows or more, not n_samples={len(inputs)}"
            )
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        holds_out = self.max_auc is not None
        problem = Problem.of(
            inputs, targets, sensitive, groups, self.criterion, seed, holds_out=holds_out
        )
        self.features_ = problem.features
        for note in problem.notes:
            warnings.warn(note, ReadingWarning, stacklevel=3)
        return problem

    def _call_with(self, changes: dict[str, Any]) -> str:
        return " ".join(repr(type(self)(**self.get_params() | changes)).split())
