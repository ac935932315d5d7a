"""SARL held to a budget. Its output is continuous, so it can be audited and not certified."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairrep.encoders.assessment import Point, Trial
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.budgeted import BudgetedEncoder
from fairrep.encoders.guarded.front import is_useful
from fairrep.encoders.guarded.models import Models
from fairrep.encoders.guarded.predictor import cross_fit_predictors, predict
from fairrep.encoders.problem import Problem
from fairrep.encoders.sarl.estimator import SARL
from fairrep.encoders.sarl.projection import Projection
from fairrep.leakage.attackers import FOLDS, Attack
from fairrep.leakage.audit import findings_of
from fairrep.leakage.metrics import explained_share
from fairrep.leakage.verdict import Verdict, judge

LAMS = (1.0, 0.9, 0.75, 0.5, 0.25, 0.0)  # safest first
MOST_ATTACKED_ROWS = 30_000


@dataclass(frozen=True)
class _Attempt:
    projection: Projection
    point: Point
    verdict: Verdict
    limits: pd.DataFrame
    predictions: np.ndarray


class AuditedSARL(BudgetedEncoder):
    """SARL at the lowest λ down to which the audit's attackers stay within `max_auc`.

    The parameters are Guarded's, and `kernel` and `lam` as in SARL; `lam="auto"` tries six.
    """

    def __init__(
        self,
        max_auc: float = 0.55,
        criterion: str = "independent",
        *,
        kernel: str = "linear",
        lam: float | str = "auto",
        waive_under: int = 0,
        random_state: Any = 0,
    ) -> None:
        self.max_auc = max_auc
        self.criterion = criterion
        self.kernel = kernel
        self.lam = lam
        self.waive_under = waive_under
        self.random_state = random_state

    def _encode(self, x: np.ndarray) -> np.ndarray:
        return self.projection_(x)

    def _holds_rows(self) -> bool:
        return self.projection_.features.landmarks is not None

    def _train(self, problem: Problem) -> Trial:
        if self.max_auc is None:
            raise ValueError("max_auc is required; without a budget, use SARL itself")
        rows = problem.train
        path = SARL(0.0, self.kernel, random_state=problem.seed)
        y, s = (labels.take(rows).for_fit() for labels in (problem.targets, problem.sensitive))
        path.fit(problem.x[rows], y, sensitive_features=s)
        attempts = []
        for lam in LAMS if self.lam == "auto" else [float(self.lam)]:
            with contextlib.suppress(NothingToKeepError):
                attempts.append(
                    self._attempt(problem, path.at(lam).projection(), lam, self.max_auc)
                )
        if not attempts:
            raise NothingToKeepError(
                "nothing useful can be kept: no λ predicts the target beyond noise"
            )
        chosen = attempts[0]
        for attempt in attempts:  # stopping at the first failure keeps luck from choosing
            if not attempt.verdict.met:
                break
            chosen = attempt
        self.projection_, self.lam_ = chosen.projection, chosen.point.settings["lam"]
        z, new = (chosen.projection(problem.x[part]) for part in (rows, problem.held_out))
        self.n_components_ = z.shape[1]
        before = Models.fit(problem)[0](problem.x[problem.held_out])
        front = [attempt.point for attempt in attempts]
        return Trial(
            chosen.verdict, chosen.limits, front, chosen.point, before, chosen.predictions, (z, new)
        )

    def _attempt(
        self, problem: Problem, projection: Projection, lam: float, budget: float
    ) -> _Attempt:
        train, held_out = problem.train[:MOST_ATTACKED_ROWS], problem.held_out
        z, new = projection(problem.x[train]), projection(problem.x[held_out])
        predictors, outputs = cross_fit_predictors(
            z, problem.targets.take(train), np.arange(len(z)) % FOLDS
        )
        gain = explained_share(problem.targets.take(train), np.hstack(outputs))
        if not is_useful(gain, len(z), z.shape[1]):
            raise NothingToKeepError
        rows, first = held_out[:MOST_ATTACKED_ROWS], problem.targets[0]
        attacks = [
            Attack(
                new[: len(rows)],
                one.take(rows),
                first.take(rows),
                problem.seed,
                taught=(z, one.take(train)),
            )
            for one in problem.groups
        ]
        findings = findings_of(attacks)
        limits = pd.concat([one.limits for one in findings], ignore_index=True)
        exposed = [text for one in findings for text in one.exposures]
        verdict = judge(
            limits, budget, certified=False, waive_under=self.waive_under, exposed=exposed
        )
        point = Point({"lam": lam}, gain, verdict.bound, float(limits["auc"].max()))
        return _Attempt(projection, point, verdict, limits, predict(predictors, new))
