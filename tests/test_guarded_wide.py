"""Guarded with many groups, many classes, or few rows of many columns."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fairrep.core.labels import Attribute
from fairrep.encoders.guarded.balance import Balancer
from fairrep.encoders.guarded.linear import LOGISTIC_C, fit_logistic
from fairrep.encoders.guarded.predictor import cross_fit_predictors
from fairrep.leakage.groups import Groups


@pytest.mark.parametrize("even", [True, False])
def test_the_groups_model_sets_no_price_where_the_real_groups_are_even(even):
    random = np.random.default_rng(0)
    s, y = np.divmod(np.arange(600), 30)
    y = (y < (15 if even else 5 + 20 * (s % 2))) * 1
    p = softmax(6 * np.eye(2)[y] + random.standard_normal((600, 2)), axis=1)
    # In one class, the model takes half of the rows for the first few groups.
    guess = np.where((y == 1) & (random.random(600) < 0.5), s % 4, s)
    q = softmax(5 * np.eye(20)[guess], axis=1)
    rule = Balancer(p, q, Groups.of(Attribute("s", s, 20))).rule(np.eye(2), movable=False)
    assert rule.prices.any() != even
    assert (np.mean(rule(p, q) == y) > 0.99) == even


@pytest.mark.parametrize("classes", [2, 5])
def test_the_logistic_model_is_scikit_learns(classes):
    random = np.random.default_rng(0)
    x = scale(random.standard_normal((300, 8)))
    codes = (x[:, :classes] + random.standard_normal((300, classes))).argmax(1)
    weights, offsets = fit_logistic(x, Attribute("y", codes + 1, classes + 1))  # one is absent
    expected = LogisticRegression(alpha=1 / LOGISTIC_C, tol=1e-8).fit(x, codes).predict_proba(x)
    np.testing.assert_allclose(softmax(x @ weights + offsets, axis=1)[:, 1:], expected, atol=2e-3)


def test_trees_still_find_one_bent_column_among_many():
    x = np.random.default_rng(0).standard_normal((1400, 200))
    labels = Attribute("s", (np.abs(x[:, 7]) > 0.7) * 1, 2)
    (predictor,), _ = cross_fit_predictors(x[:600], [labels.take(slice(600))], np.arange(600) % 3)
    linear = x[600:] @ predictor.weights + predictor.offsets
    assert np.mean(linear.argmax(1) == labels.values[600:]) < 0.6
    assert np.mean(predictor(x[600:]).argmax(1) == labels.values[600:]) > 0.93
