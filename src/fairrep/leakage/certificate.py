"""A bound on every attacker of an output with few values, from rows that nothing else has seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairrep.leakage import bounds
from fairrep.leakage.groups import Groups
from fairrep.leakage.verdict import Verdict, limits_table

FORECAST_DRAWS, FORECAST_VALUES, FORECAST_QUANTILE = 100, 10**6, 0.85


@dataclass(frozen=True)
class Certificate:
    """All bounds are on the worst group that is not waived. docs/certificate.md explains them."""

    auc_bound: float
    gap_bound: float  # holds whenever `auc_bound` does
    exact_auc_bound: float  # wider, but proved for every number of rows
    rows: int
    criterion: str
    max_auc: float
    verdict: str
    waived: list[str]  # the groups of which it says nothing


def certified_limits(
    groups: Sequence[Groups],
    levels: np.ndarray,
    count: int,
    attacker_aucs: Sequence[np.ndarray],
    risk: float = bounds.RISK,
) -> pd.DataFrame:
    """Limits for `judge`. The attackers must have learned from other rows than these."""
    luck = -ndtri(bounds.RISK / max(1, sum(len(one.judged) for one in groups)))
    tables = []
    for one, auc in zip(groups, attacker_aucs, strict=True):
        best = bounds.best_auc(*one.tables(levels, count))
        upper = bounds.auc_bound(best, one.spreads, count, risk)
        table = limits_table(one, auc, auc - luck * one.spreads / 3, upper)
        tables.append(table.assign(exact=bounds.exact_auc_bound(best, one.spreads, count, risk)))
    return pd.concat(tables, ignore_index=True)


def certificate_of(
    verdict: Verdict, limits: pd.DataFrame, groups: Sequence[Groups], criterion: str
) -> Certificate:
    exact = limits.loc[~limits["group"].isin(verdict.waived), "exact"]
    return Certificate(
        verdict.bound,
        bounds.gap_bound(verdict.bound, all(one.are_pairs for one in groups)),
        float(exact.max()) if len(exact) else 1.0,
        len(groups[0].cells),
        criterion,
        verdict.budget,
        verdict.state,
        list(verdict.waived),
    )


def forecast(
    seen: Sequence[Groups], levels: np.ndarray, count: int, unseen: Sequence[Groups], fewest: int
) -> tuple[float, float]:
    """The worst AUC among the `seen` rows, and a cautious guess at the bound on the `unseen` ones.

    Of those it reads only the groups' sizes. Groups of under `fewest` rows there are left out.
    """
    random = np.random.default_rng(0)
    size = count * sum(len(one.judged) for one in seen)
    draws = int(np.clip(FORECAST_VALUES // max(size, 1), 1, FORECAST_DRAWS))
    leak, worst = 0.5, np.full(draws, 0.5)
    for known, new in zip(seen, unseen, strict=True):
        counted = new.sizes >= fewest
        tables = [table[counted] + 1e-9 for table in known.tables(levels, count)]
        # The new rows stray from the truth, and so did those that the levels were balanced on.
        noise = np.hypot(known.spreads, new.spreads)[counted]
        sides = np.maximum(np.array(new.sides)[:, counted], 1)
        rows = np.ceil(sides * np.sum(1 / sides, axis=0) / noise**2).astype(int)
        drawn = (
            random.multinomial(side, table / table.sum(1, keepdims=True), (draws, len(side)))
            for side, table in zip(rows, tables, strict=True)
        )
        upper = bounds.auc_bound(bounds.best_auc(*drawn), new.spreads[counted], count)
        worst = np.maximum(worst, np.nan_to_num(upper, nan=1.0).max(1, initial=0.5))
        leak = max(leak, bounds.best_auc(*tables).max(initial=0.5))
    return float(leak), float(np.quantile(worst, FORECAST_QUANTILE))
