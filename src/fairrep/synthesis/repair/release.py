"""A repaired table, audited as it will be handed over."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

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
NEIGHBOURS = 15
IN_ORDER = 0.2  # the correlation of each cell with the next, from which a column counts as sorted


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
    task = _without_rare_names(plan, task.labelled).sample(most)
    table, people = task.sheet.typed, task.people.codes
    numbers = pd.DataFrame(
        {one.name: one.plain(table[one.name]) for one in plan.columns if one.numeric}, table.index
    )
    attacked = [table.drop(columns=plan.given), _beyond_given(numbers, plan.given)]
    attacked.append(telling_clues(plan, task))
    if people is not None:  # an ID, a birth date or their order joins each person's rows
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


def order_tells(release: Release, seed: int) -> bool:
    """Whether a row's place tells its group, as after sorting by it or by a repaired column."""
    task, given, max_auc = release.after, release.plan.given, release.verdict.budget
    known = task.sensitive.notna().all(axis=1).to_numpy()
    rows = np.flatnonzero(known)
    rows = np.random.default_rng(seed).permutation(rows)[:MOST_AUDITED_ROWS]
    moves = [one[rows] for one in _moves(release)]
    places = np.column_stack([rows, rows % 2, rows % 3, rows % 4, *moves]).astype(np.float64)
    people = task.people.take(rows).codes
    strata = classes_of(task.sheet.typed[given].iloc[rows]).crossed() if given else None
    divisions = [Groups.of(one, strata, people) for one in classes_of(task.sensitive.iloc[rows])]
    leaks = run_attacks([Attack(places, one, seed=seed, attackers=["trees"]) for one in divisions])
    return any(judge(leak.limits(), max_auc, certified=False).state == EXCEEDED for leak in leaks)


def _moves(release: Release) -> Iterator[np.ndarray]:
    """In a column that was in order, the neighbours show where each cell was, and so its move."""
    plan = release.plan
    for domain in plan.repaired[plan.innocent :]:
        plain = domain.plain(release.after.sheet.typed[domain.name])
        ranks = plain.rank(pct=True, na_option="bottom")
        if np.square(np.diff(ranks)).mean() < 2 * (1 - IN_ORDER) * ranks.var():
            yield (ranks - ranks.rolling(NEIGHBOURS, 1, center=True).median()).to_numpy()


def _without_rare_names(plan: Plan, task: Task) -> Task:
    """The report names the groups, and a rare one could name a person."""
    tables = []
    given = plan.columns[: len(plan.given)]
    for table, domains in [(task.sensitive, plan.sensitive), (task.sheet.typed, given)]:
        for domain in domains:
            if (rare := domain.is_rare(table[domain.name])).any():
                keys = domain.plain(table[domain.name])
                keys[rare] = [f"rare value {code + 1}" for code in pd.factorize(keys[rare])[0]]
                table = table.assign(**{domain.name: keys.astype("category")})
        tables.append(table)
    return replace(task, sensitive=tables[0], sheet=replace(task.sheet, typed=tables[1]))


def _beyond_given(numbers: pd.DataFrame, given: list[str]) -> pd.DataFrame:
    """A given number is judged in bands, but an attacker can subtract what it predicts."""
    known = [name for name in given if name in numbers]
    if not known:
        return numbers[[]]
    centred = (numbers - numbers.mean()).fillna(0)
    others = centred.drop(columns=known)
    slopes = np.linalg.lstsq(centred[known], others)[0]
    return (others - centred[known].to_numpy() @ slopes).add_suffix(" beyond the given columns")
