import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from simulated_fits import simulations, without_deviation
from sklearn.metrics import roc_auc_score

from fairrep.core.labels import Attribute
from fairrep.leakage import bounds
from fairrep.leakage.groups import Groups
from fairrep.leakage.verdict import decide, judge


def test_whole_fits_cover_the_truth_and_do_not_without_the_deviation_term(monkeypatch):
    found = simulations(96)
    assert len(found) > 90
    assert 0.3 < found["met"].mean() < 0.9
    allowed = binom.ppf(0.99, len(found), 0.05)
    assert found[["auc_missed", "gap_missed", "exact_missed"]].sum().max() <= allowed
    monkeypatch.setattr(bounds, "auc_bound", without_deviation)
    assert simulations(96)["auc_missed"].sum() > allowed


@pytest.mark.parametrize("sizes", [(3, 200), (10, 10), (25, 400), (60, 60), (300, 900)])
def test_at_two_levels_the_risk_is_at_most_one_in_twenty_by_exact_sums(sizes):
    hits = np.indices(np.add(sizes, 1))
    tables = [np.stack([one, size - one], -1) for one, size in zip(hits, sizes, strict=True)]
    best, spread = bounds.best_auc(*tables), np.sqrt(np.sum(1 / np.array(sizes)))
    limits = [bounds.auc_bound(best, spread, 2), bounds.exact_auc_bound(best, spread, 2), best]
    risks = []
    for shares in itertools.product(np.linspace(0.01, 0.99, 15), repeat=2):
        chances = np.outer(
            *(binom.pmf(range(n + 1), n, p) for n, p in zip(sizes, shares, strict=True))
        )
        risks.append([chances[limit < 0.5 + np.ptp(shares) / 2].sum() for limit in limits])
    usual, exact, control = np.max(risks, axis=0)
    assert exact < usual <= 0.052 < 0.4 < control


@pytest.mark.parametrize("rows", [15, 200])
@pytest.mark.parametrize("shape", ["shift", "spike", "halves"])
def test_many_levels_are_covered_where_the_variance_is_largest(shape, rows):
    random, rest = np.random.default_rng(0), np.full(8, 1 / 8)
    own = {"shift": 1.4 ** np.arange(8), "spike": [1] * 7 + [5], "halves": [1] * 4 + [4] * 4}[shape]
    own = own / np.sum(own)
    drawn = random.multinomial(rows, own, 4000), random.multinomial(5000, rest, 4000)
    limits = bounds.auc_bound(bounds.best_auc(*drawn), np.sqrt(1 / rows + 1 / 5000), 8)
    assert np.mean(limits < bounds.best_auc(own, rest)) <= 0.05


@given(st.integers(0, 2**31))
def test_no_ranking_of_the_values_beats_the_best_auc(seed):
    random = np.random.default_rng(seed)
    s, z = np.r_[0, 1, random.integers(2, size=30)], random.integers(4, size=32)
    tables = Groups.of(Attribute("s", s, 2)).tables(z, 4)
    pairs = z[s == 1][:, None], z[s == 0]
    aucs = [
        np.mean(np.sign(np.take(order, pairs[0]) - np.take(order, pairs[1]))) / 2 + 0.5
        for order in itertools.permutations(range(4))
    ]
    assert bounds.best_auc(*tables)[0] == pytest.approx(max(aucs))
    assert aucs[0] == pytest.approx(roc_auc_score(s, z))


@given(st.integers(0, 2**31))
def test_the_spread_of_peoples_rows_is_that_of_their_weights(seed):
    random = np.random.default_rng(seed)
    s, y, people = (
        random.integers(3, size=90),
        random.integers(2, size=90),
        random.integers(20, size=90),
    )
    groups = Groups.of(Attribute("s", s, 3), Attribute("y", y, 2), people)
    for cell, spread in zip(groups.judged, groups.spreads, strict=True):
        own = groups.cells == cell
        rest = (y == groups.cell_strata[cell]) & ~own
        weights = np.bincount(people, own / own.sum() + rest / rest.sum())
        assert spread == pytest.approx(np.linalg.norm(weights))


@pytest.mark.parametrize(
    ("lower", "upper", "verdict"),
    [
        ([0.4, 0.5], [0.52, 0.55], "met"),
        ([0.4, 0.56], [0.52, 0.8], "exceeded"),
        ([0.45], [0.9], "undecided"),
        ([np.nan, 0.4], [np.nan, 0.5], "undecided"),
        ([np.nan, 0.6], [np.nan, 0.7], "exceeded"),
        ([], [], "undecided"),
    ],
)
def test_the_verdict(lower, upper, verdict):
    assert decide(lower, upper, 0.55) == verdict


def test_a_waiver_excuses_a_small_group_but_not_a_proven_leak():
    limits = pd.DataFrame(
        {"group": ["few", "many"], "rows": [9, 900], "auc": 0.5, "lower": 0.4, "upper": [0.8, 0.54]}
    )
    refused = judge(limits, 0.55, certified=True)
    assert (refused.in_the_way, refused.sufficient_budget) == ({"few": 9}, 0.8)
    waived = judge(limits, 0.55, certified=True, waive_under=refused.sufficient_waiver)
    assert (waived.state, waived.bound, waived.waived) == ("met", 0.54, {"few": 9})
    assert judge(limits, 0.55, certified=True, waive_under=1000).state == "undecided"
    leaky = limits.assign(lower=[0.7, 0.4])
    assert judge(leaky, 0.55, certified=True, waive_under=10).state == "exceeded"
