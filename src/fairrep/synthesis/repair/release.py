"""A repaired table, audited as it will be handed over."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.audit import audit
from fairrep.leakage.findings import AuditResult
from fairrep.leakage.groups import Groups
from fairrep.leakage.verdict import EXCEEDED, Verdict, judge
from fairrep.synthesis.repair.clues import telling_clues
from fairrep.synthesis.repair.plan import Plan
from fairrep.synthesis.repair.task import Task, classes_of

MOST_AUDITED_ROWS = 100_000


@dataclass(frozen=True)
class Release:
    plan: Plan
    before: Task
    after: Task
    audit: AuditResult
    verdict: Verdict

    @classmethod
    def of(cls, plan: Plan, task: Task, max_auc: float, waive_under: int, seed: int) -> "Release":
        after = plan.apply(task, seed)
        found = audit_table(plan, after, seed)
        return cls(plan, task, after, found, found.verdict(max_auc, waive_under=waive_under))


def audit_table(plan: Plan, task: Task, seed: int, most: int = MOST_AUDITED_ROWS) -> AuditResult:
    """The given columns are known to the attackers, and only what the others add counts."""
    task = task.labelled.sample(most)
    table, people = task.sheet.typed, task.people.codes
    numbers = pd.DataFrame(
        {one.name: one.plain(table[one.name]) for one in plan.columns if one.numeric}, table.index
    )
    attacked = [table.drop(columns=plan.given), _beyond_given(numbers, plan.given)]
    attacked.append(telling_clues(plan, task))
    if people is not None and plan.kept:  # a kept identifier joins each person's rows
        means = numbers.drop(columns=plan.given, errors="ignore").groupby(people).transform("mean")
        attacked.append(means.add_prefix("a person's mean "))
    given = {
        one.name: np.array(one.class_names)[one.values] for one in classes_of(table[plan.given])
    }
    return audit(
        pd.concat(attacked, axis=1),
        pd.DataFrame(given, table.index) if given else None,
        task.sensitive,
        "given-target" if given else "independent",
        people,
        random_state=seed,
    )


def order_tells(task: Task, given: list[str], max_auc: float, seed: int) -> bool:
    """Whether a row's place in the table gives its group away, as after sorting by it."""
    known = task.sensitive.notna().all(axis=1).to_numpy()
    rows = np.flatnonzero(known)
    rows = np.random.default_rng(seed).permutation(rows)[:MOST_AUDITED_ROWS]
    places = np.column_stack([rows, rows % 2, rows % 3, rows % 4]).astype(np.float64)
    people = task.people.take(rows).codes
    strata = classes_of(task.sheet.typed[given].iloc[rows]).crossed() if given else None
    divisions = [Groups.of(one, strata, people) for one in classes_of(task.sensitive.iloc[rows])]
    leaks = run_attacks([Attack(places, one, seed=seed, attackers=["trees"]) for one in divisions])
    return any(judge(leak.limits(), max_auc, certified=False).state == EXCEEDED for leak in leaks)


def _beyond_given(numbers: pd.DataFrame, given: list[str]) -> pd.DataFrame:
    """A given number is judged in bands, but an attacker can subtract what it predicts."""
    known = [name for name in given if name in numbers]
    if not known:
        return numbers[[]]
    centred = (numbers - numbers.mean()).fillna(0)
    others = centred.drop(columns=known)
    slopes = np.linalg.lstsq(centred[known], others)[0]
    return (others - centred[known].to_numpy() @ slopes).add_suffix(" beyond the given columns")
