"""What an embedding or a table still gives away, and how useful it still is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from fairrep.core.containers import native, require_same_order
from fairrep.core.folds import row_codes
from fairrep.core.labels import Attribute, Labels, read_attributes
from fairrep.leakage import bounds, metrics
from fairrep.leakage.attackers import Attack, assign_folds, cross_fit, run_attacks
from fairrep.leakage.exposure import exposures
from fairrep.leakage.findings import AuditResult, Finding
from fairrep.leakage.groups import Groups, groups_of
from fairrep.leakage.leak import NAN
from fairrep.leakage.text import clues_of
from fairrep.tabular.everything import every_column
from fairrep.tabular.people import people_from

FEWEST_ROWS, MOST_ROWS = 30, 2_000_000
MOST_VALUES, ROWS_A_VALUE = 1000, 4  # up to which an embedding counts as having few values


def audit(
    Z: Any,
    y: Any,
    s: Any,
    criterion: str = "independent",
    groups: Any = None,
    *,
    random_state: int = 0,
) -> AuditResult:
    """Attack an embedding or a table `Z` (n, r) of rows that its encoder never saw.

    `y` and `s` are (n,) or (n, k) labels or numbers: the targets and the sensitive attributes.
    `y` may be None, but for "given-target", under which only what `Z` tells beyond y counts.
    `groups` (n,) tells whose each row is, so that attackers are scored on people they never saw.
    """
    if y is None and criterion == "given-target":
        raise ValueError("the criterion 'given-target' needs a target")
    require_same_order(Z=Z, y=y, s=s, groups=groups)
    Z = native(Z)
    if len(Z) > MOST_ROWS:
        raise ValueError(
            f"{len(Z):,} rows are beyond the audit's limit of {MOST_ROWS:,}; pass a sample"
        )
    names: list[str] = []
    texts = pd.DataFrame()
    if isinstance(Z, pd.Series | pd.DataFrame):
        Z, names, texts = every_column(pd.DataFrame(Z))
    z = check_array(
        np.asarray(Z)[:, None] if np.ndim(Z) == 1 else Z,
        dtype=[np.float64, np.float32],
        ensure_min_samples=FEWEST_ROWS,
        input_name="Z",
    )
    sensitive = read_attributes(s, "s", len(z))
    targets = Labels([]) if y is None else read_attributes(y, "y", len(z))
    people = None if groups is None else people_from(groups, len(z))
    divisions = groups_of(sensitive, targets, criterion, people)
    clues = {str(name): clues_of(column) for name, column in texts.items()}
    first_target = targets[0] if targets else None
    attacks = [Attack(z, one, first_target, random_state, clues=clues) for one in divisions]
    findings = findings_of(attacks, names, few_values(z, texts))
    for number, attribute in enumerate(sensitive):
        if not attribute.classes:
            r2 = _r_squared(z, attribute, attacks[number])
            findings[number] = replace(findings[number], r2=r2)
    problems = [
        (z, target, assign_folds(target, None, random_state, people), random_state)
        for target in targets
    ]
    predictions = list(zip(targets, cross_fit("logistic", problems), strict=True))
    scores = metrics.target_scores(predictions, sensitive.banded())
    return AuditResult(len(z), criterion, tuple(findings), **scores)


def findings_of(
    attacks: Sequence[Attack], columns: Sequence[str] = (), values: np.ndarray | None = None
) -> list[Finding]:
    """With the rows' `values`, the upper limits hold for every attacker."""
    family = sum(len(attack.groups.judged) for attack in attacks)
    findings = []
    for attack, leak in zip(attacks, run_attacks(attacks), strict=True):
        one, limits = leak.groups, leak.limits(family)
        if values is not None:
            limits["upper"] = group_bounds(one, values)
        exposed, majority = exposures(attack.z, one, columns), metrics.majority_rate(one.s.values)
        findings.append(Finding(leak, family, limits, values is not None, exposed, majority, NAN))
    return findings


def few_values(z: np.ndarray, texts: pd.DataFrame | None = None) -> np.ndarray | None:
    """Each row's number among the distinct ones, if those are few enough for a bound."""
    columns: Sequence[pd.Series] = [] if texts is None else [one for _, one in texts.items()]
    values = row_codes(np.column_stack([row_codes(z), *(pd.factorize(one)[0] for one in columns)]))
    return values if values.max() < min(MOST_VALUES, len(z) / ROWS_A_VALUE) else None


def group_bounds(groups: Groups, values: np.ndarray) -> np.ndarray:
    count = values.max() + 1
    return bounds.auc_bound(bounds.best_auc(*groups.tables(values, count)), groups.spreads, count)


def _r_squared(z: np.ndarray, quantity: Attribute, attack: Attack) -> float:
    problem = z, quantity, attack.folds, attack.seed
    outputs = (cross_fit(attacker, [problem])[0] for attacker in ("logistic", "mlp", "trees"))
    return max(metrics.r_squared(quantity.values, output[:, 0]) for output in outputs)
