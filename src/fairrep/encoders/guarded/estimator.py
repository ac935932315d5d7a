"""Guarded: an output of a few values, with a bound on what any attacker can learn from it."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from fairrep.core.labels import MAX_CLASSES, Labels
from fairrep.core.parallel import in_parallel
from fairrep.encoders.assessment import Point, Trial
from fairrep.encoders.base import NothingToKeepError
from fairrep.encoders.budgeted import BudgetedEncoder
from fairrep.encoders.guarded.front import SHOWN_BALANCES, Candidate, Front, choose
from fairrep.encoders.guarded.models import Models
from fairrep.encoders.problem import Problem
from fairrep.leakage.bounds import RISK, lookup_auc
from fairrep.leakage.certificate import Certificate, certificate_of, certified_limits
from fairrep.leakage.exposure import exposures
from fairrep.leakage.verdict import UNDECIDED, judge

FIRST_SHARE = 0.8  # of the risk, where a second candidate is tried if the first one fails
BLOCK_VALUES = 2**23


class Guarded(BudgetedEncoder):
    """A prediction of y in a few levels that all groups fill alike, with a certificate.

    A third to a half of the rows are set aside and only certify: at 95% confidence, no attacker
    who sees the output exceeds `certificate_.auc_bound` on any group. If that is not within
    `max_auc`, `fit` raises `BudgetError`, which says how to go on.

    Parameters
    ----------
    max_auc : the budget, from 0.5 (chance) to 1. None trains on all rows and certifies nothing.
    criterion : "independent", or "given-target" to hide only what y does not tell.
    levels : the most values that the output takes. "auto" takes the most useful number that can
        be certified, from one per class upward.
    balance : from 1 (equal shares in all groups) to 0 (ignore the groups). "auto" stays near 1
        for a budget up to 0.55, and spends what a wider one has beyond that.
    waive_under : groups with fewer held-out rows need not be certified.
    random_state : seeds the division of the rows.

    Attributes
    ----------
    certificate_ : the bounds, the rows behind them, and the groups that were waived.
    levels_, balance_ : the values in use.
    outputs_ : (levels, n_components_), the rows that `transform` chooses from. For each target they
        hold its mean, its classes' probabilities or, of two classes, that of the second.
    assessment_ : the verdict, the trade-off, and the figures before and after.
    """

    certificate_: Certificate | None

    def __init__(
        self,
        max_auc: float | None = 0.55,
        criterion: str = "independent",
        levels: int | str = "auto",
        *,
        balance: float | str = "auto",
        waive_under: int = 0,
        random_state: Any = 0,
    ) -> None:
        self.max_auc = max_auc
        self.criterion = criterion
        self.levels = levels
        self.balance = balance
        self.waive_under = waive_under
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.levels != "auto":
            check_scalar(self.levels, "levels", Integral, min_val=2, max_val=MAX_CLASSES)
        if self.balance != "auto" and not 0 <= check_scalar(self.balance, "balance", Real) <= 1:
            raise ValueError(f"balance must be from 0 to 1, not {self.balance}")

    def _encode(self, x: np.ndarray) -> np.ndarray:
        width = self.rule_.centres.shape[1] + sum(self.rule_.prices.shape) + x.shape[1]
        blocks = np.array_split(x, 1 + len(x) * width // BLOCK_VALUES)
        levels = [self.rule_(*self.models_(block)) for block in blocks if len(block)]
        return self.outputs_[np.concatenate(levels) if levels else []]

    def _train(self, problem: Problem) -> Trial | None:
        self.models_, p, q = Models.fit(problem)
        front = Front(problem, p, q, self.waive_under)
        seen, unseen = front.seen, front.unseen
        ((shown, to_try),) = in_parallel(self._candidates, [front])  # many small products
        if self.max_auc is None:
            self._adopt(to_try[0], problem.targets, None)
            return None
        before = self.models_(problem.x[problem.held_out])
        risks = [RISK] if len(to_try) == 1 else [FIRST_SHARE * RISK, (1 - FIRST_SHARE) * RISK]
        for chosen, risk in zip(to_try, risks, strict=True):
            taught, levels, count = chosen.rule(p, q), chosen.rule(*before), len(chosen.predictions)
            aucs = [
                lookup_auc(known, taught, new, levels, count)
                for known, new in zip(seen, unseen, strict=True)
            ]
            limits = certified_limits(unseen, levels, count, aucs, risk)
            exposed = [
                text
                for one in unseen
                for text in exposures(_outputs(chosen, problem.targets)[levels], one)
            ]
            verdict = judge(
                limits, self.max_auc, certified=True, waive_under=self.waive_under, exposed=exposed
            )
            if verdict.met:
                break
        if not chosen.useful and verdict.state != UNDECIDED:
            raise NothingToKeepError(
                f"nothing useful can be kept: on {len(p):,} training rows, no candidate predicts "
                "the target beyond noise"
            )
        certificate = certificate_of(verdict, limits, unseen, self.criterion)
        self._adopt(chosen, problem.targets, certificate)
        return Trial(
            verdict,
            limits,
            [_point(one) for one in shown if one.useful],
            _point(chosen),
            before,
            chosen.predictions[levels],
            (taught, levels),
        )

    def _candidates(self, front: Front) -> tuple[list[Candidate], list[Candidate]]:
        """Those to show, and those to try on the held-out rows, in order."""
        if self.levels == "auto" and self.max_auc is not None:
            balanced = front.climb(self.max_auc)
        else:
            balanced = [
                front.candidate(front.fewest_levels if self.levels == "auto" else int(self.levels))
            ]
        if self.balance != "auto":
            allowed = [front.weakened(one, float(self.balance)) for one in balanced]
        elif self.max_auc is None:
            allowed = balanced
        else:
            pairs = [(one, front.loosened(one, self.max_auc)) for one in balanced]
            allowed = [one for pair in pairs for one in pair]
        if self.max_auc is None:
            return [], allowed
        ends = [balanced[0], *balanced[1:][-1:]]
        weakened = [front.weakened(one, balance) for one in ends for balance in SHOWN_BALANCES]
        if self.balance == "auto" and not any(one.useful for one in allowed):
            allowed += weakened  # whatever is useful leaks, and the verdict will say how much
        to_try = choose(allowed, self.max_auc)
        shown = {(one.levels, one.balance): one for one in balanced + weakened + to_try}
        return sorted(shown.values(), key=_order_shown), to_try

    def _adopt(self, chosen: Candidate, targets: Labels, certificate: Certificate | None) -> None:
        self.outputs_ = _outputs(chosen, targets)
        self.rule_, self.levels_, self.balance_ = chosen.rule, chosen.levels, chosen.balance
        self.certificate_, self.n_components_ = certificate, self.outputs_.shape[1]


def _outputs(candidate: Candidate, targets: Labels) -> np.ndarray:
    blocks = targets.divide(candidate.predictions)
    return np.hstack(
        [one.in_units(block[:, 1:] if one.classes == 2 else block) for one, block in blocks]
    )


def _order_shown(candidate: Candidate) -> tuple[bool, int, float]:
    return candidate.balance < 1, candidate.levels, -candidate.balance


def _point(candidate: Candidate) -> Point:
    settings = {"levels": candidate.levels, "balance": candidate.balance}
    return Point(
        settings,
        candidate.gain,
        candidate.expected_bound,
        candidate.leak,
        candidate.useful,
        candidate.accuracy,
    )
