"""What a repair did to each column, and what each tells alone before and after."""

import numpy as np
import pandas as pd

from fairrep.leakage.bounds import lookup_auc
from fairrep.leakage.groups import Groups, groups_of
from fairrep.leakage.metrics import highest
from fairrep.synthesis.codec import Codec
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.realism import column_distances
from fairrep.synthesis.repair.release import MOST_AUDITED_ROWS, Release

FEWEST_ROWS_A_GROUP = 200  # of a smaller one, a single column's AUC is mostly noise


def changes_of(release: Release) -> pd.DataFrame:
    """A row per modelled column, the strongest proxy first."""
    plan = release.plan
    before, after = (
        one.labelled.sample(MOST_AUDITED_ROWS) for one in (release.before, release.after)
    )
    sensitive = before.attributes()
    divisions = groups_of(sensitive, sensitive, "independent")
    records = []
    for number, domain in enumerate(plan.columns):
        old, new = (domain.plain(one.sheet.typed[domain.name]) for one in (before, after))
        role = "innocent" if number < len(plan.given) + plan.innocent else "repaired"
        records.append(
            {
                "column": domain.name,
                "kind": "number" if domain.numeric else "category",
                "role": "given" if domain.name in plan.given else role,
                "changed": _changed(*(one.sheet.written[domain.name] for one in (before, after))),
                "rank_shift": _rank_shift(old, new) if domain.numeric else np.nan,
                "distance": _distance(domain, old, new),
                "auc_before": _auc_alone(domain, old, divisions),
                "auc_after": _auc_alone(domain, new, divisions),
            }
        )
    return pd.DataFrame(records).sort_values("auc_before", ascending=False, kind="stable")


def _changed(old: pd.Series, new: pd.Series) -> float:
    """As written: another time on the same day is a change too."""
    first, second = np.split(pd.factorize(pd.concat([old, new]))[0], 2)
    return float(np.mean(first != second))


def _rank_shift(old: pd.Series, new: pd.Series) -> float:
    """The mean share of the original values that a cell has moved past."""
    known = np.sort(old.dropna())
    first, second = (
        np.searchsorted(known, one) + np.searchsorted(known, one, "right") for one in (old, new)
    )
    both = (old.notna() & new.notna()).to_numpy()
    return float(np.abs(first - second)[both].sum() / max(2 * len(known) * both.sum(), 1))


def _distance(domain: Domain, old: pd.Series, new: pd.Series) -> float:
    first, second = (
        pd.DataFrame({"cells": one if domain.numeric else domain.bins(one)}) for one in (old, new)
    )
    codec = Codec.fit(first[:1000], () if domain.numeric else ["cells"])
    return column_distances(first, second, codec)["cells"]


def _auc_alone(domain: Domain, plain: pd.Series, divisions: list[Groups]) -> float:
    """The worst group's, for an attacker who looks each bin up in the other half of the rows."""
    bins = domain.bins(plain).astype(np.int64)
    first, second = np.array_split(np.random.default_rng(0).permutation(len(bins)), 2)
    aucs: list[float] = []
    for one in divisions:
        found = lookup_auc(
            one.take(first), bins[first], one.take(second), bins[second], domain.size
        )
        aucs += list(found[one.sizes >= min(FEWEST_ROWS_A_GROUP, one.sizes.max())])
    return highest(aucs)
