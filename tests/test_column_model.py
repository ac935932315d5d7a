"""The column model's parts, each against an answer that is worked out another way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairrep.synthesis.columns.coupling import keep_or_draw, keep_rank
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.columns.network import Network
from fairrep.synthesis.columns.sheet import Sheet, domains_of
from fairrep.synthesis.columns.training import gradients

ROWS = 40_000
seeded = settings(max_examples=15, deadline=None, derandomize=True)


def moved(seed, ranked):
    random = np.random.default_rng(seed)
    old, new = random.dirichlet(np.ones(6), 2)
    bins = random.choice(6, ROWS, p=old)
    laws = [np.repeat(one[:, None], ROWS, 1) for one in (old, new)]
    uniform = random.random((3, ROWS))
    after = (
        keep_rank(bins, *laws, ranked, uniform) if ranked else keep_or_draw(bins, *laws, uniform)
    )
    return old, new, bins, after


@seeded
@given(st.integers(0, 1000))
def test_a_category_reaches_its_new_law_with_the_fewest_changes(seed):
    old, new, bins, after = moved(seed, 0)
    assert np.bincount(after, minlength=6) / ROWS == pytest.approx(new, abs=0.012)
    assert np.mean(after != bins) == pytest.approx(np.abs(old - new).sum() / 2, abs=0.012)


@seeded
@given(st.integers(0, 1000))
def test_a_number_reaches_its_new_law_and_keeps_its_order(seed):
    _, new, bins, after = moved(seed, 4)
    assert np.bincount(after, minlength=6) / ROWS == pytest.approx(new, abs=0.012)
    numbers = (bins < 4) & (after < 4)
    ranges = pd.Series(after[numbers]).groupby(bins[numbers]).agg(["min", "max"]).to_numpy()
    assert (ranges[:-1, 1] <= ranges[1:, 0]).all()


def test_the_gradients_are_those_of_the_likelihood():
    random, sizes, units = np.random.default_rng(0), [2, 4, 3, 5], 40
    shapes = [(14, units), (4, units), (14, units), 14]
    network = Network(sizes, *(0.3 * random.standard_normal(shape) for shape in shapes))
    bins = np.array([random.integers(size, size=30) for size in sizes])

    def loss(network):
        total = 0
        for column, own in enumerate(bins):
            state = np.zeros((30, units)) + sum(network.added(k, bins[k]) for k in range(column))
            total -= np.log(network.predict(column, state)[own, np.arange(30)]).mean()
        return total

    slopes = gradients(network, bins)
    for name in ("inputs", "thresholds", "outputs", "offsets"):
        step = 1e-6 * random.standard_normal(getattr(network, name).shape)
        ends = [loss(replace(network, **{name: getattr(network, name) + d})) for d in (step, -step)]
        assert np.sum(getattr(slopes, name) * step) == pytest.approx((ends[0] - ends[1]) / 2, 1e-4)


@seeded
@given(st.integers(0, 1000), st.floats(0, 0.9), st.integers(0, 3))
def test_a_drawn_cell_is_a_real_one_of_its_bin(seed, zeros, digits):
    random = np.random.default_rng(seed)
    values = np.where(random.random(3000) < zeros, 0, random.lognormal(size=3000).round(digits))
    column = pd.Series(values, name="x").mask(random.random(3000) < 0.05)
    domain = Domain.of(column, column)
    bins = domain.bins(column)
    drawn = domain.cells["plain"].iloc[domain.draw(bins, random.random(3000))]
    assert (domain.bins(drawn) == bins).all() and drawn.isin(column).all()


def test_one_persons_rows_do_not_make_a_value_common():
    column = pd.Series(["a", "b"] * 10 + ["Kim's note"] * 8, name="note")
    people = np.r_[np.arange(20), [99] * 8]
    assert Domain.of(column, column, people).keys.tolist() == ["a", "b"]
    assert len(Domain.of(column, column).keys) == 3


def test_identifiers_among_zeros_and_remarks_after_a_time_stay_behind():
    random = np.random.default_rng(0)
    long = random.choice(9 * 10**8, 900, replace=False) + 10**8
    times = pd.Series(pd.date_range("2020-01-01", periods=900, freq="7h"))
    written = pd.DataFrame(
        {
            "spouse": np.where(np.arange(900) < 300, long, 0),
            "phone": np.where(np.arange(900) < 30, long, np.nan),
            "account": np.repeat(long[:300], 3),
            "manager_id": np.repeat(long[:300] // 10**4, 3),
            "log": times.dt.strftime("%Y-%m-%d %H:%M") + np.where(times.index < 3, " Kim", ""),
            "bonus": np.where(np.arange(900) < 300, long // 10**4, 0),
            "price": long.round(-3),
            "seen": times.dt.strftime("%Y-%m-%d %I:%M %p"),
            "zoned": times.dt.strftime("%Y-%m-%dT%H:%M:%S.%f+01:00"),
        }
    )
    typed = written.assign(log=times, seen=times, zoned=times)
    domains, _ = domains_of(Sheet.of(typed, written))
    assert [one.name for one in domains] == ["bonus", "price", "seen", "zoned"]


@pytest.mark.parametrize("position", [-1, 0])
def test_a_categorical_type_lists_no_value_of_rows_that_were_filtered_out(position):
    column = pd.Series(pd.Categorical(["a", "b"] * 5, ["b", "Kim", "a"], ordered=True), name="x")
    after = Domain.of(column, column).replaced(column[:1], np.array([position]), "written")
    assert after.dtype == pd.CategoricalDtype(["b", "a"], ordered=True)


@pytest.mark.filterwarnings("error")
def test_numbers_that_are_all_common_each_have_a_bin():
    ages = pd.Series(np.arange(20, 60).repeat(500), name="age")
    assert Domain.of(ages, ages).keys.tolist() == list(range(20, 60))


@pytest.mark.parametrize("seed", range(20))
def test_short_identifiers_show_by_never_repeating_and_amounts_do_not(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "staff": random.choice(9 * 10**5, 8000, replace=False) + 10**5,
            "ticket": random.choice(80_000, 8000, replace=False),  # a tenth of a counter
            "pay": random.lognormal(10.5, 0.5, 8000).round(),
            "value": random.integers(10**5, 10**6, 8000),
            "turnover": random.integers(10**7, size=8000),
        }
    )
    assert list(domains_of(Sheet.of(table))[1]) == ["staff", "ticket"]
