"""What a fit found on its held-out rows: all that a report says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairrep.core.labels import Labels
from fairrep.encoders.likeness import Likeness, input_columns
from fairrep.encoders.problem import Problem
from fairrep.leakage import metrics
from fairrep.leakage.bounds import lookup_auc
from fairrep.leakage.groups import Groups, groups_of
from fairrep.leakage.kept_target import limits_beside_target
from fairrep.leakage.leak import Leak, group_aucs
from fairrep.leakage.metrics import SMALL_GROUP
from fairrep.leakage.verdict import EXCEEDED, UNDECIDED, Verdict, judge

PROXY_VALUES, FEWEST_PROXY_ROWS, MOST_PROXIES = 10**6, 2000, 10


@dataclass(frozen=True)
class Point:
    """A candidate on the trade-off."""

    settings: dict[str, Any]  # the parameters that pick it
    gain: float  # the share of the targets' variance that it explains
    bound: float  # on the worst group's AUC; for Guarded, as expected from the training rows
    leak: float
    useful: bool = True
    accuracy: float = float("nan")


@dataclass(frozen=True)
class Trial:
    """An encoder's run on the held-out rows."""

    verdict: Verdict
    limits: pd.DataFrame
    front: list[Point]
    chosen: Point
    before: tuple[np.ndarray, np.ndarray]  # p and q, by models that hide nothing
    predictions: np.ndarray  # of the targets from the output, laid out as p is
    codes: tuple[np.ndarray, np.ndarray]  # the output or its levels, of training and held-out rows


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    rows: dict[str, int]
    rows_needed: int | None  # for the budget, if more rows would help
    front: list[Point]
    chosen: Point
    before: dict[str, Any]
    after: dict[str, Any]
    groups: pd.DataFrame  # per group: held-out rows, AUC before and after, and its limits
    errors: pd.DataFrame  # per target and group
    proxies: dict[str, float]  # the columns that tell most alone, and their AUC on the worst group
    target_alone_auc: float
    unsafe_targets: dict[str, str]  # those that must not be released beside the output, and why

    def ways_on(self) -> dict[str, dict[str, Any]]:
        """After a refusal: changes of parameters under which this very encoder is accepted."""
        words = {
            "max_auc": "accept an AUC of {:g}",
            "waive_under": "waive the groups of under {:,} held-out rows",
        }
        ways = self.verdict.ways_on() if self.chosen.useful else {}
        return {
            words[name].format(value): self.chosen.settings | {name: value}
            for name, value in ways.items()
        }

    def advice(self) -> list[str]:
        if not self.chosen.useful:
            return [
                f"On {self.rows['training']:,} training rows no candidate predicts the target "
                "beyond noise, either."
            ]
        if self.rows_needed and "people" in self.rows:
            people = round(self.rows_needed * self.rows["people"] / self.rows["all"], -2)
            return [
                f"A person's rows count as one. About {people:,.0f} people would settle it; there "
                f"are {self.rows['people']:,}."
            ]
        if self.rows_needed:
            return [
                f"About {self.rows_needed:,} rows like these would settle it; there are "
                f"{self.rows['all']:,}."
            ]
        if self.verdict.budget < self.target_alone_auc < 1 and self.verdict.state == EXCEEDED:
            return [
                f"The target alone gives an AUC of {self.target_alone_auc:.3f}. The criterion "
                "given-target allows for what the target tells."
            ]
        return []

    def refusal(self, spell: Callable[[dict[str, Any]], str]) -> str:
        """`spell` writes changes of parameters as a call or as a command."""
        ways = [f"To {way}:\n  {spell(changes)}" for way, changes in self.ways_on().items()]
        return "\n".join([str(self.verdict), *self.advice(), *ways])


def assess(problem: Problem, trial: Trial, likeness: Likeness, waive_under: int) -> Assessment:
    unseen, targets = problem.groups_among(problem.held_out), problem.targets.take(problem.held_out)
    p, q = trial.before
    leaks = [
        Leak(new, {"model": group_aucs(new, _class_scores(q, problem.cells, every, new))})
        for every, new in zip(problem.groups, unseen, strict=True)
    ]
    aucs = np.split(trial.limits["auc"].to_numpy(), np.cumsum([len(one.judged) for one in unseen]))
    left = [Leak(new, {"attacker": auc}) for new, auc in zip(unseen, aucs, strict=False)]
    sensitive = problem.sensitive.banded().take(problem.held_out)
    alone, unsafe = _beside_targets(problem, trial, waive_under)
    rows = {"all": len(problem.x), "training": len(problem.train), "held_out": len(p)}
    if problem.people is not None:
        rows["people"] = len(np.unique(problem.people))
    return Assessment(
        trial.verdict,
        rows,
        _rows_needed(trial, problem, waive_under),
        trial.front,
        trial.chosen,
        metrics.target_scores(targets.divide(p), sensitive) | _leakage(leaks),
        metrics.target_scores(targets.divide(trial.predictions), sensitive) | _leakage(left),
        trial.limits.assign(before=np.concatenate([leak.by_group for leak in leaks])),
        _errors({"before": p, "after": trial.predictions}, targets, sensitive),
        _proxies(problem, likeness),
        alone,
        unsafe,
    )


def _class_scores(q: np.ndarray, cells: Groups, every: Groups, new: Groups) -> np.ndarray:
    """From the cells' probabilities, those of `every`'s classes given each new row's stratum."""
    classes = cells.per_cell(every.s.values)
    possible = q * (cells.cell_strata == new.given.values[:, None]) + 1e-300
    return possible @ np.eye(every.s.classes)[classes] / possible.sum(1, keepdims=True)


def _leakage(leaks: list[Leak]) -> dict[str, Any]:
    family = sum(len(leak.errors) for leak in leaks)
    return {
        "attacker_auc": metrics.highest(leak.score for leak in leaks),
        "worst_group_auc": metrics.highest(leak.worst_group_auc for leak in leaks),
        "leaks": any(np.any(leak.lower(family) > 0.5) for leak in leaks),
    }


def _errors(predictions: dict[str, np.ndarray], targets: Labels, sensitive: Labels) -> pd.DataFrame:
    records = []
    for stage, output in predictions.items():
        for target, block in targets.divide(output):
            for attribute in sensitive:
                for code in np.unique(attribute.values):
                    rows = attribute.values == code
                    group = f"{attribute.name} = {attribute.class_name(code)}"
                    about = {"target": target.name, "group": group, "rows": int(rows.sum())}
                    found = metrics.error_rates(target.take(rows), block[rows])
                    records.append(about | {"stage": stage} | found)
    return pd.DataFrame(records)


def _proxies(problem: Problem, likeness: Likeness) -> dict[str, float]:
    most = max(FEWEST_PROXY_ROWS, PROXY_VALUES // problem.x.shape[1])
    parts = [rows[:most] for rows in (problem.train, problem.held_out)]
    columns = [Groups.of(attribute) for attribute in problem.sensitive.banded()]
    pairs = [[one.take(rows) for rows in parts] for one in columns]
    inputs = [input_columns(problem.x[rows], problem.features) for rows in parts]
    found = {}
    for (name, known, _), (_, new, _), bins in zip(*inputs, likeness.histograms, strict=True):
        found[name] = metrics.highest(
            auc
            for seen, unseen in pairs
            for auc in lookup_auc(
                seen, bins.codes(known), unseen, bins.codes(new), len(bins.shares)
            )[unseen.sizes >= SMALL_GROUP]
        )
    return pd.Series(found).dropna().nlargest(MOST_PROXIES).to_dict()


def _beside_targets(
    problem: Problem, trial: Trial, waive_under: int
) -> tuple[float, dict[str, str]]:
    """The AUC of the targets alone, and those that tell too much together with the output."""
    rows = np.concatenate([problem.train, problem.held_out])
    train, held_out = np.split(np.arange(len(rows)), [len(problem.train)])
    plain = groups_of(problem.sensitive, problem.targets, "independent", problem.people)
    targets, z = problem.targets.take(rows), np.concatenate(trial.codes)
    singles = [Labels([target]) for target in targets] if len(targets) > 1 else []
    unsafe: dict[str, str] = {}
    for kept in [*singles, targets]:
        limits = limits_beside_target(z, kept, [one.take(rows) for one in plain], train, held_out)
        verdict = judge(limits, trial.verdict.budget, certified=False, waive_under=waive_under)
        # Under given-target the fit's own verdict is about this, unless y says more than its band.
        covered = problem.groups[0].given.classes > 1 and all(one.classes for one in targets)
        if not verdict.met and not (covered and kept is targets) and verdict.in_the_way:
            worst = limits.set_index("group").loc[[next(iter(verdict.in_the_way))]].iloc[0]
            reason = (
                f"together they tell {worst.name} with an AUC of {worst['together']:.2f}, against "
                f"{worst['alone']:.2f} for the target alone"
            )
            if verdict.state == UNDECIDED:
                reason += f", and {worst['rows']:,.0f} rows cannot show that this is within budget"
            unsafe = {target.name: reason for target in kept} | unsafe
    return metrics.highest(limits.loc[limits["rows"] >= SMALL_GROUP, "alone"]), unsafe


def _rows_needed(trial: Trial, problem: Problem, waive_under: int) -> int | None:
    """What is above the true leak shrinks with the root of the number of rows."""
    verdict, truth = trial.verdict, trial.chosen.leak
    if trial.chosen.settings.get("balance") == 1 or truth >= verdict.budget:
        truth = 0.5  # balanced levels leak by noise alone, and so may any on this evidence
    if verdict.state != UNDECIDED or not verdict.in_the_way or verdict.budget <= truth:
        return None
    excess = max(verdict.bound, trial.chosen.bound) - truth
    if verdict.bound > 0.8:  # near 1 a bound is cut off, so go by the smallest group's size
        for every, new in zip(problem.groups, problem.groups_among(problem.held_out), strict=True):
            excess = max(excess, 1.3 * every.spreads[new.sizes >= waive_under].max(initial=0))
    return int(float(f"{len(problem.x) * 1.2 * (excess / (verdict.budget - truth)) ** 2:.2g}"))
