import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression

from fairrep import audit
from fairrep.core.labels import Attribute
from fairrep.leakage import metrics
from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.groups import Groups
from fairrep.leakage.probes import Task, run_probes


def test_finds_a_leak_that_has_no_covariance_however_small_its_scale():
    random = np.random.default_rng(0)
    z = random.standard_normal((900, 3))
    result = audit(z * [1e-9, 1e-9, 1], z[:, 2] > 0, z[:, 0] * z[:, 1] > 0)
    assert result.leaks
    assert result.attacker_auc > 0.95
    assert result.findings[0].leak.scores["logistic"] < 0.6
    assert result.target_accuracy > 0.97
    assert "s: leaks" in str(result)


def test_finds_nothing_in_independent_data_but_a_quantity_that_leaks():
    random = np.random.default_rng(1)
    z = random.standard_normal((300, 2))
    s = pd.DataFrame({"age": z[:, 1] ** 2, "group": random.choice(["a", "b"], 300, p=[0.8, 0.2])})
    result = audit(z, z[:, 0], s)
    assert [finding.leaks for finding in result.findings] == [True, False, True, True]
    assert result.attacker_r2 > 0.8
    assert result.target_r2 > 0.98
    assert 0.55 < result.findings[1].null < 0.7


@pytest.mark.parametrize("flipped", [False, True])
def test_yale_layout_reads_as_chance_only_with_grouped_folds(flipped):
    random = np.random.default_rng(0)
    identity, lighting = (
        Attribute("", np.arange(190) // 5, 38),
        Attribute("", np.arange(190) % 5, 5),
    )
    y, s = (lighting, identity) if flipped else (identity, lighting)
    z = np.eye(y.classes)[y.values] + 0.05 * random.standard_normal((190, y.classes))
    planted = np.column_stack([z, np.eye(s.classes)[s.values]])
    s = Groups.of(s)
    grouped, leaky, ungrouped = run_attacks([Attack(z, s, y), Attack(planted, s, y), Attack(z, s)])
    assert all(0.42 < score < 0.58 for score in grouped.scores.values())
    assert leaky.score > 0.9
    assert ungrouped.scores["logistic"] < 0.35


@pytest.mark.parametrize(("shares", "width"), [([0.8, 0.2], 1), ([0.5, 0.3, 0.1, 0.1], 12)])
def test_the_noise_levels_are_rarely_exceeded_by_shuffled_data_and_not_far_above_it(shares, width):
    random = np.random.default_rng(2)
    s = Groups.of(Attribute("s", random.choice(len(shares), 300, p=shares), len(shares)))
    leaks = run_attacks(
        [Attack(random.standard_normal((300, width)), s, seed=k) for k in range(30)]
    )
    for found, null in [("score", "null"), ("worst_group_auc", "worst_group_null")]:
        excess = np.array([getattr(leak, found) - 0.5 for leak in leaks])
        level = getattr(leaks[0], null) - 0.5
        assert np.sum(excess > level) <= 3
        assert excess.max() > level / 2  # a half is the wrong yardstick


def planted(kind, random, s):
    noise = random.standard_normal((len(s), 24))
    if kind == "lookup":  # s goes with the exact value, in no order
        return (2 * random.integers(150, size=len(s)) + s)[:, None].astype(float) ** 3 % 1009
    if kind == "quadratic":
        return noise * (1 + 0.25 * s[:, None])
    return (2 * random.integers(150, size=len(s)) + s)[:, None] + 0.05 * noise[:, :1]


@pytest.mark.parametrize("attacker", ["lookup", "forest", "neighbours", "quadratic"])
def test_each_attacker_finds_a_leak_that_the_networks_miss(attacker):
    random = np.random.default_rng(0)
    s = random.integers(2, size=3000)
    attack = Attack(planted(attacker, random, s), Groups.of(Attribute("s", s, 2)))
    (scores,) = (leak.scores for leak in run_attacks([attack]))
    assert scores[attacker] > 0.03 + max(0.78, scores["logistic"], scores["mlp"])


def test_attackers_gain_from_the_encoders_training_rows():
    random = np.random.default_rng(0)
    z = random.integers(3000, size=(20600, 1))
    groups = Groups.of(Attribute("s", random.integers(2, size=3000)[z[:, 0]], 2))
    rows = np.arange(20600) < 600
    attack = Attack(
        z[rows], groups.take(rows), attackers=["lookup"], taught=(z[~rows], groups.take(~rows))
    )
    (leak,) = run_attacks([attack])
    assert leak.scores["lookup"] < 0.7 < 0.99 < leak.scores["taught lookup"]


@pytest.mark.parametrize("kind", ["postcode", "number", "name", "row counter"])
def test_no_column_is_left_out(kind):
    random = np.random.default_rng(0)
    area = random.integers(300, size=2400)
    s = random.random(2400) < random.choice([0.05, 0.95], 300)[area]
    column = {
        "postcode": [f"P{one}" for one in area],
        "number": 10000 + 37 * area,
        "name": [f"{['Ana', 'Bo'][one]} X{row}" for row, one in enumerate(s.tolist())],
        "row counter": np.argsort(np.argsort(s)),
    }[kind]
    table = pd.DataFrame({"x": random.standard_normal(2400), "column": column})
    assert audit(table, table["x"] > 0, s).attacker_auc > 0.88


def test_a_rare_class_does_not_hide_a_leak_and_an_unjudged_group_is_undecided():
    random = np.random.default_rng(0)
    s, y = np.append(random.integers(2, size=2999), 2), random.integers(2, size=3000)
    leaky, clean = (audit(np.column_stack([k * s, y]), y, s) for k in (1, 0))
    assert (leaky.leaks, leaky.worst_group_auc > 0.99, leaky.verdict().state) == (
        True,
        True,
        "exceeded",
    )
    assert (clean.leaks, clean.null_auc < 0.56, clean.verdict().state) == (False, True, "undecided")
    assert clean.verdict(waive_under=2).met


def test_noise_does_not_widen_a_budget():
    random = np.random.default_rng(0)
    s, y = random.integers(2, size=(2, 200))
    result = audit(0.5 * s + random.standard_normal(200), y, s)
    assert result.attacker_auc > 0.58
    assert np.isnan(result.auc_bound)
    assert (result.verdict(0.55).met, result.verdict(0.9).met) == (False, True)


def test_a_tail_or_a_value_of_one_group_is_named():
    random = np.random.default_rng(0)
    s, z = random.integers(2, size=3000), random.standard_normal(3000)
    moved = np.where((s == 1) & (random.random(3000) < 0.03), 9 + z, z)
    tail, value, clean = (
        audit(one, z > 0, s) for one in (moved, moved.clip(-1, 2.9).round() + (moved > 5), z)
    )
    assert tail.attacker_auc < 0.55
    assert "with the highest z0 have s = 1" in str(tail)
    assert "with z0 = 4 have s = 1" in str(value)
    assert (tail.leaks, tail.verdict(0.6).state, clean.leaks) == (True, "exceeded", False)


def test_given_target_allows_for_what_the_target_tells():
    random = np.random.default_rng(0)
    y = random.integers(2, size=3000)
    s = random.random(3000) < 0.2 + 0.6 * y
    plain, given = (audit(y, y, s, criterion) for criterion in ("independent", "given-target"))
    assert 0.78 < plain.worst_group_auc < plain.auc_bound < 0.83
    assert (given.worst_group_auc, given.leaks, given.auc_bound < 0.55) == (0.5, False, True)


def test_attackers_are_scored_on_people_whom_they_never_saw():
    random = np.random.default_rng(0)
    who = np.arange(900) // 10
    z, y = random.standard_normal((90, 3))[who] + random.normal(0, 0.01, (900, 3)), who // 2 % 2
    assert audit(z, y, who % 2).attacker_auc > 0.99
    grouped = audit(z, y, who % 2, groups=who)
    assert max(grouped.attacker_auc, grouped.null_auc) < 0.75
    assert grouped.null_auc > 0.65  # the noise of 90 people, not of 900 rows


@pytest.mark.parametrize(
    ("rows", "s", "message"),
    [(10, np.arange(10) % 2, "minimum of 30"), (40, [0] * 40, "one class")],
)
def test_refuses_what_cannot_be_audited(rows, s, message):
    with pytest.raises(ValueError, match=message):
        audit(np.arange(rows), np.arange(rows) % 2, s)


@given(st.integers(0, 2**31), st.integers(2, 5))
def test_metrics_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    labels = np.r_[np.arange(classes), random.integers(classes, size=50)]
    scores = random.integers(1, 4, (len(labels), classes)) * 1.0  # with ties
    scores /= scores.sum(1, keepdims=True)
    expected = reference.roc_auc_score(
        labels, scores if classes > 2 else scores[:, 1], multi_class="ovr"
    )
    assert metrics.macro_auc(labels, scores) == pytest.approx(expected)
    predicted = scores.argmax(1)
    expected = reference.balanced_accuracy_score(labels, predicted)
    assert metrics.balanced_accuracy(labels, predicted) == pytest.approx(expected)
    rates = pd.crosstab(labels, predicted, normalize="index")
    assert metrics.parity_gap(predicted, labels) == pytest.approx((rates.max() - rates.min()).max())


def noisy_task(seed, width=4):
    random = np.random.default_rng(seed)
    z = random.standard_normal((1500, width))
    labels = (z @ random.standard_normal((width, 3)) + random.gumbel(size=(1500, 3))).argmax(1)
    return Task(z[:1000], Attribute("y", labels[:1000], 3), [z[1000:]], seed)


def test_the_logistic_probe_reaches_scikit_learns_optimum():
    task = noisy_task(0)
    expected = LogisticRegression().fit(task.z, task.labels.values).predict_proba(task.held_out[0])
    (found,), (other,) = run_probes("logistic", [task, noisy_task(1)])
    assert np.abs(found - expected).mean() < 0.01 < np.abs(other - expected).mean()


def test_a_probe_does_not_depend_on_its_companions():
    alone = run_probes("mlp", [noisy_task(0)])[0][0]
    beside = run_probes("mlp", [noisy_task(1, width=7), noisy_task(0)])[1][0]
    assert np.abs(alone - beside).mean() < 0.005


def test_one_exposed_class_among_many_is_reported_and_tiny_ones_are_not_judged():
    random = np.random.default_rng(0)
    s, y = np.append(np.arange(800) % 8, [8, 8]), random.integers(2, size=802)
    result = audit(np.column_stack([s == 0, random.random(802)]), y, s)
    assert result.worst_group == "s = 0"
    assert result.attacker_auc < 0.7 < 0.99 < result.worst_group_auc
    assert "too small to judge: s = 8 (2 rows)" in str(result)
