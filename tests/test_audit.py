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
from fairrep.leakage.attackers import Attack, null_score, run_attacks
from fairrep.leakage.budget import NOISE_ERRORS, standard_error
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
    assert [finding.leaks for finding in result.findings] == [True, False]
    assert result.attacker_r2 > 0.8
    assert result.target_r2 > 0.98
    assert 0.55 < result.null_auc < 0.66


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
    grouped, leaky, ungrouped = run_attacks([Attack(z, s, y), Attack(planted, s, y), Attack(z, s)])
    assert all(0.42 < score < 0.58 for score in grouped.scores.values())
    assert leaky.score > 0.9
    assert ungrouped.scores["logistic"] < 0.35


def test_the_null_is_exceeded_rarely_and_matches_its_formula():
    random = np.random.default_rng(2)
    s = Attribute("s", (np.arange(300) < 57) * 1, 2)
    attacks = [Attack(random.standard_normal((300, 1)), s, seed=seed) for seed in range(30)]
    null = null_score(attacks[0])
    scores = np.array([leak.score for leak in run_attacks(attacks)])
    assert np.mean(scores > null) <= 0.15
    assert np.mean(scores > 0.5) > 0.5  # a half is the wrong yardstick
    assert null == pytest.approx(0.5 + NOISE_ERRORS * standard_error(s), abs=0.03)


@pytest.mark.parametrize(
    ("rows", "s", "message"),
    [(10, np.arange(10) % 2, "minimum of 30"), (40, [1] + [0] * 39, "two classes")],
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
    (found,) = result.findings
    assert result.attacker_auc < 0.7 < 0.99 < found.leak.worst_class
    assert "2 rows are in classes too small" in str(result)
