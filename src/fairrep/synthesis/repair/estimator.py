"""`Repair`: a table in, the same table out, without what it told of the sensitive columns."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from fairrep.core.containers import as_frame, native, require_same_order
from fairrep.core.files import PathLike
from fairrep.core.labels import read_attributes
from fairrep.core.messages import find_columns, name_key
from fairrep.encoders import saving
from fairrep.encoders.budgeted import BudgetError, ReadingWarning
from fairrep.leakage.verdict import EXCEEDED
from fairrep.synthesis.columns.sheet import Sheet, notes_on
from fairrep.synthesis.repair.plan import FEWEST_ROWS, Plan
from fairrep.synthesis.repair.release import Release
from fairrep.synthesis.repair.task import Task
from fairrep.tabular.cells import (
    Reading,
    as_dates,
    category_keys,
    is_text,
    plain_columns,
    require_typed,
)


class Repair(BaseEstimator):
    """The same rows, columns and types, with cells changed until they tell nothing of the groups.

    The result is audited, not certified: `fit` raises `BudgetError` unless the audit's attackers
    stay within `max_auc` on the repaired table. Identifiers and free text are left out.

    Parameters
    ----------
    max_auc : the budget, from 0.5 (chance) to 1. None audits nothing.
    given : columns that stay as they are. The groups are hidden beyond what these tell.
    keep : columns to copy along, such as an identifier. The audit attacks them too.
    waive_under : groups with fewer rows need not be judged.
    random_state : seeds the model, and which cells change.

    Attributes
    ----------
    audit_, verdict_ : of the repaired table of the fit. A saved file leaves them out.
    """

    __metadata_request__fit = {"sensitive_features": True, "groups": True}
    __metadata_request__transform = {"sensitive_features": True, "groups": True}

    def __init__(
        self,
        max_auc: float | None = 0.55,
        *,
        given: Sequence[str] | str = (),
        keep: Sequence[str] | str = (),
        waive_under: int = 0,
        random_state: Any = 0,
    ) -> None:
        self.max_auc = max_auc
        self.given = given
        self.keep = keep
        self.waive_under = waive_under
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, sensitive_features: Any, groups: Any = None) -> Self:
        """`X` is a data frame or an (n, d) array, and `sensitive_features` (n,) or (n, k) labels
        or numbers. `groups` (n,) tells whose each row is. `y` is not used."""
        X = native(X)
        task, readings = _task(X, sensitive_features, groups, {})
        require_typed(
            task.sheet.typed.drop(columns=find_columns(task.sheet.typed, self.names(self.keep)))
        )
        release = self.fit_task(task, readings, named=isinstance(X, pd.DataFrame))
        notes = task.people.notes() + self.notes_on(task)
        if release and release.order_tells(self.seed_):
            notes.append(
                "the order of the rows tells their groups: shuffle them, and reset the index"
            )
        if task.sheet.typed.index.dtype.kind not in "iu":
            notes.append("the index is copied as it is, and not attacked: drop it, or reset it")
        for note in notes:
            warnings.warn(note, ReadingWarning, stacklevel=2)
        if release and not release.verdict.met:
            closest = copy.copy(self)
            del self.plan_  # what broke the budget must not be usable by accident
            ways = [f"{name}={value:g}" for name, value in release.verdict.ways_on().items()]
            advice = f" To go on, pass {' or '.join(ways)}." if ways else ""
            raise BudgetError(f"{release.verdict}{advice}", closest)
        return self

    def transform(
        self, X: Any, *, sensitive_features: Any, groups: Any = None, check_rows: bool = True
    ) -> pd.DataFrame | np.ndarray:
        """The repaired table, row for row.

        Any table but that of the fit is checked, unless `check_rows` is off: rows unlike the fit's
        raise `UnlikeRowsError`, and a result on which an attacker beats the budget `BudgetError`.
        """
        check_is_fitted(self)
        X = native(X)
        task = self.plan_.matched(_task(X, sensitive_features, groups, self.readings_)[0])
        is_new = check_rows and task.digest != self.plan_.own_digest
        if is_new:
            self.plan_.require_like(task)
        if is_new and self.max_auc is not None and task.can_be_audited(FEWEST_ROWS):
            release = Release.of(self.plan_, task, self.max_auc, self.waive_under, self.seed_)
            if release.verdict.state == EXCEEDED:
                raise BudgetError(f"{release.verdict} Fit a repair on these rows themselves.")
            table = release.after.sheet.written
        else:
            table = self.plan_.apply(task, self.seed_).sheet.written
        if not isinstance(X, pd.DataFrame):
            return table.to_numpy()
        return table.rename(columns={str(name): name for name in X})

    def fit_transform(
        self, X: Any, y: Any = None, *, sensitive_features: Any, groups: Any = None
    ) -> pd.DataFrame | np.ndarray:
        labels = {"sensitive_features": sensitive_features, "groups": groups}
        return self.fit(X, **labels).transform(X, **labels)

    def save(self, path: PathLike) -> None:
        """Write the repair, for `fairrep.load`. The file holds values of each column."""
        check_is_fitted(self)
        if (verdict := getattr(self, "verdict_", None)) and not verdict.met:
            raise BudgetError(f"this repair is not saved. {verdict}")
        saving.save(self, path)

    def fit_task(
        self, task: Task, readings: Mapping[str, Reading], *, named: bool = True
    ) -> Release | None:
        """Fit, and return the audited table whatever its verdict."""
        self.__dict__.pop("plan_", None)  # a failed fit must not leave the last one usable
        if self.max_auc is not None:
            check_scalar(self.max_auc, "max_auc", Real, min_val=0.5, max_val=1)
        check_scalar(self.waive_under, "waive_under", Integral, min_val=0)
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        plan = Plan.fit(
            task, self.names(self.given), self.names(self.keep), self.seed_, named=named
        )
        self.readings_ = plan.readings(readings)
        if self.max_auc is None:
            self.plan_, self.audit_, self.verdict_ = plan.suspicious(), None, None
            return None
        task = plan.matched(task)
        release = Release.of(plan, task, self.max_auc, self.waive_under, self.seed_)
        if plan.innocent and release.audit.leaks and not release.verdict.met:
            release = Release.of(
                plan.suspicious(), task, self.max_auc, self.waive_under, self.seed_
            )
        self.plan_, self.audit_, self.verdict_ = release.plan, release.audit, release.verdict
        return release

    def notes_on(self, task: Task) -> list[str]:
        """What was left out, and which cells are rare."""
        plan, hidden = self.plan_, set(map(str, task.sensitive))
        table = plan.matched(task).sheet.typed
        left_out = {name: why for name, why in plan.left_out.items() if name not in hidden}
        known = set(map(name_key, [*table, *plan.left_out]))
        new = [name for name in task.sheet.typed if name_key(name) not in known]
        left_out |= dict.fromkeys(new, "is unknown to the saved repair")
        return notes_on(left_out, plan.repaired, table) + [
            f"{one.name!r} is given, so it keeps a rare value, which could name a person, in "
            f"{rare:,} of {len(table):,} rows"
            for one in plan.columns[: len(plan.given)]
            if (rare := one.is_rare(table[one.name]).sum())
        ]

    @staticmethod
    def names(names: Sequence[str] | str) -> list[str]:
        return [names] if isinstance(names, str) else list(map(str, names))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "plan_")


def _task(
    X: Any, sensitive_features: Any, groups: Any, earlier: Mapping[str, Reading]
) -> tuple[Task, dict[str, Reading]]:
    """With the readings of the dates that come as text."""
    require_same_order(X=X, sensitive_features=sensitive_features, groups=groups)
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite="allow-nan", input_name="X"))
    written = X.rename(columns=str)
    if written.empty or not written.columns.is_unique:
        raise ValueError("the table must have rows, and columns with different names")
    typed, readings = plain_columns(written).infer_objects(), dict[str, Reading]()
    forms = {name_key(name): one.form for name, one in earlier.items() if one.kind == "date"}
    for name in [name for name, column in typed.items() if is_text(column)]:
        typed[name], form = as_dates(typed[name], forms.get(name_key(name), ""), strict=False)
        readings |= {name: Reading("date", form)} if form else {}
    sensitive = as_frame(sensitive_features)
    if len(sensitive) != len(typed):
        raise ValueError(
            f"sensitive_features has {len(sensitive):,} rows, but X has {len(typed):,}"
        )
    columns = [_label(column) for _, column in sensitive.set_axis(typed.index).items()]
    return Task.of(Sheet.of(typed, written), pd.concat(columns, axis=1), groups), readings


def _label(column: pd.Series) -> pd.Series:
    """Floats for a quantity and text for classes, so that any part of the rows reads the same."""
    name = column.name if isinstance(column.name, str) else f"sensitive_features {column.name}"
    known = column.dropna().rename(name)
    is_quantity = known.nunique() > 1 and not read_attributes(known, name, len(known))[0].classes
    return (column.astype(float) if is_quantity else category_keys(column)).rename(name)
