"""The one rule by which anything meets a budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairrep.leakage.groups import Groups

MET, EXCEEDED, UNDECIDED = "met", "exceeded", "undecided"
MOST_NAMED = 6


def decide(lower: ArrayLike, upper: ArrayLike, budget: ArrayLike) -> str:
    """From limits on the true values. Noise can only stand in the way of `met`, as can a NaN."""
    if np.any(np.asarray(lower) > np.asarray(budget)):
        return EXCEEDED
    return MET if np.size(upper) and np.all(np.asarray(upper) <= np.asarray(budget)) else UNDECIDED


def status_of(verdict: str) -> str:
    """In result tables, where a run with nothing to remark on is "ok"."""
    return "ok" if verdict == MET else verdict


def limits_table(
    groups: Groups, auc: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> pd.DataFrame:
    """A row per group: an attacker's AUC, and limits on the truth. `judge` takes these."""
    columns = {"rows": groups.sizes, "auc": auc, "lower": lower, "upper": upper}
    return pd.DataFrame({"group": groups.names, **columns})


@dataclass(frozen=True)
class Verdict:
    state: str
    budget: float
    certified: bool  # whether `bound` is on every attacker, or only on those that were tried
    bound: float  # the worst upper limit among the groups that are not waived
    attacker_auc: float  # the worst that was seen among the groups in the way or, if none, of all
    in_the_way: dict[str, int]  # the groups that are not within the budget, and their rows
    waived: dict[str, int]
    sufficient_waiver: int | None  # waiving groups under this many rows would meet the budget
    exposed: str = ""

    @property
    def met(self) -> bool:
        return self.state == MET

    @property
    def sufficient_budget(self) -> float:
        return math.ceil(round(1000 * self.bound, 6)) / 1000

    def ways_on(self) -> dict[str, float]:
        """After a refusal: parameters under any one of which the same output is accepted."""
        ways = {"max_auc": self.sufficient_budget} if self.sufficient_budget < 1 else {}
        return ways | ({"waive_under": self.sufficient_waiver} if self.sufficient_waiver else {})

    @property
    def reason(self) -> str:
        who = "no attacker" if self.certified else "none of the attackers that were tried"
        if self.met:
            return f"At 95% confidence, {who} exceeds an AUC of {self.sufficient_budget:g}."
        if self.exposed:
            return f"The output singles a group out: {self.exposed}."
        if self.state == EXCEEDED:
            return (
                f"An attacker reaches an AUC of {self.attacker_auc:.3f}, over the budget of "
                f"{self.budget:g}, on {list_groups(self.in_the_way)}."
            )
        if not self.in_the_way:
            return "Every group is waived." if self.waived else "There is no group to judge."
        return (
            f"An AUC of {self.sufficient_budget:g} cannot be ruled out, and the budget is "
            f"{self.budget:g}. There are too few held-out rows of {list_groups(self.in_the_way)}."
        )

    def __str__(self) -> str:
        return f"Verdict: {self.state}. {self.reason}"


def judge(
    limits: pd.DataFrame,
    budget: float,
    *,
    certified: bool,
    waive_under: int = 0,
    exposed: Sequence[str] = (),
) -> Verdict:
    """A waiver excuses a group from showing that it is safe, but not from a proven leak.

    `exposed` says which rows are known to be one group's. For them the AUC is as good as 1.
    """
    if exposed and budget < 1:
        return Verdict(
            EXCEEDED, budget, certified, 1.0, limits["auc"].max(), {}, {}, None, exposed[0]
        )
    limits = limits.assign(upper=limits["upper"].fillna(1.0).clip(upper=1.0))
    is_waived = limits["rows"] < waive_under
    judged = limits[~is_waived]
    state = decide(limits["lower"], judged["upper"], budget)
    if state == EXCEEDED:
        in_the_way = limits[limits["lower"] > budget].sort_values("auc", ascending=False)
    else:
        in_the_way = judged[judged["upper"] > budget].sort_values("rows", kind="stable")
    waiver = None
    if state == UNDECIDED and in_the_way["rows"].max() < judged["rows"].max():
        waiver = int(in_the_way["rows"].max()) + 1
    return Verdict(
        state,
        budget,
        certified,
        float(judged["upper"].max()) if len(judged) else 1.0,
        float((in_the_way if len(in_the_way) else judged)["auc"].max()),
        _rows_by_group(in_the_way),
        _rows_by_group(limits[is_waived]),
        waiver,
    )


def list_groups(rows: dict[str, int]) -> str:
    return list_some([f"{name} ({count:,} rows)" for name, count in rows.items()])


def list_some(items: Sequence[str]) -> str:
    more = f"; and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more


def _rows_by_group(limits: pd.DataFrame) -> dict[str, int]:
    return dict(zip(limits["group"], map(int, limits["rows"]), strict=True))
