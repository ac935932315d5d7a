"""A repaired table, audited as it will be handed over."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairrep.leakage import noise
from fairrep.leakage.audit import audit
from fairrep.leakage.findings import AuditResult, Finding
from fairrep.leakage.verdict import Verdict
from fairrep.synthesis.repair.clues import telling_clues
from fairrep.synthesis.repair.plan import Plan
from fairrep.synthesis.repair.task import Task, classes_of
from fairrep.synthesis.row_order import order_tells

MOST_AUDITED_ROWS = 100_000


@dataclass(frozen=True)
class Release:
    plan: Plan
    before: Task
    after: Task
    audit: AuditResult
    verdict: Verdict

    @classmethod
    def of(cls, plan: Plan, task: Task, max_auc: float, waive_under: int, seed: int) -> Release:
        after = plan.apply(task, seed)
        found = audit_table(plan, after, seed)
        return cls(plan, task, after, found, found.verdict(max_auc, waive_under=waive_under))

    def order_tells(self, seed: int) -> bool:
        plan, table = self.plan, self.after.sheet.typed
        changed = (one.plain(table[one.name]) for one in plan.repaired[plan.innocent :])
        return order_tells(self.after, changed, plan.given, self.verdict.budget, seed)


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
    found = audit(
        pd.concat(attacked, axis=1),
        pd.DataFrame(given, table.index) if given else None,
        task.sensitive,
        "given-target" if given else "independent",
        people,
        random_state=seed,
    )
    return replace(found, findings=tuple(map(_turned_round, found.findings)))


def _turned_round(finding: Finding) -> Finding:
    """An attacker who is wrong beyond chance can guess the opposite. Too even a table allows it."""
    leak = finding.leak
    clearly_wrong = 0.5 - noise.luck(finding.family) * leak.errors
    aucs = {name: np.where(one < clearly_wrong, 1 - one, one) for name, one in leak.aucs.items()}
    leak = replace(leak, aucs=aucs)
    limits = leak.limits(finding.family)
    if finding.certified:
        limits["upper"] = np.fmax(finding.limits["upper"], limits["auc"])
    return replace(finding, leak=leak, limits=limits)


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
