import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from fairrep import SARL, Guarded
from fairrep.encoders.guarded.estimator import BudgetError, UnconfirmedBudgetWarning


def draw(seed, count=6000):
    """Column 0 tells y, and s by its spread alone; column 1 is a cleaner but weaker sign of y."""
    random = np.random.default_rng(seed)
    y, s = random.integers(2, size=(2, count))
    x = random.standard_normal((count, 4))
    x[:, 0] = (2 * y - 1) * (1 + 2 * s) + 0.3 * x[:, 0]
    x[:, 1] += 2 * y
    return x, y, s


def auc(z, labels):
    half = len(z) // 2
    trees = HistGradientBoostingClassifier(max_iter=30).fit(z[:half], labels[:half])
    scores = trees.predict_proba(z[half:])
    scores = scores[:, 1] if scores.shape[1] == 2 else scores
    return roc_auc_score(labels[half:], scores, multi_class="ovr")


def test_holds_on_new_rows_where_sarl_and_no_budget_do_not():
    (x, y, s), (new_x, new_y, new_s) = draw(0), draw(1)
    guarded, loose, sarl = (
        encoder.fit(x, y, sensitive_features=s).transform(new_x)
        for encoder in (Guarded(0.56, steps=400), Guarded(1.0, steps=50), SARL())
    )
    assert auc(guarded, new_s) <= 0.56
    assert auc(guarded, new_y) > 0.9
    assert min(auc(loose, new_s), auc(sarl, new_s)) > 0.62


def test_several_attributes_and_classes():
    x = np.random.default_rng(0).standard_normal((9000, 5))
    y = np.digitize(x[:, 0] + 0.7 * x[:, 1] + 0.7 * x[:, 2], [-0.6, 0.6])
    s = pd.DataFrame({"band": np.digitize(x[:, 1], [-0.5, 0.5]), "age": x[:, 2]})
    z = Guarded(0.57).fit(x[:6000], y[:6000], sensitive_features=s[:6000]).transform(x[6000:])
    assert z.shape == (3000, 2)
    assert auc(z, y[6000:]) > 0.7
    for hidden in (s["band"].to_numpy()[6000:], x[6000:, 2] > 0):
        assert auc(z, hidden) < 0.57 < 0.9 < auc(x[6000:], hidden)


def test_says_so_when_the_budget_cannot_be_met():
    x, y, _ = draw(0, 3000)
    encoder = Guarded(steps=100)
    with pytest.raises(BudgetError, match="no useful encoder meets max_auc=0.55") as raised:
        encoder.fit(x[:, :1], y, sensitive_features=y)
    assert raised.value.closest.validation_auc_ > 0.55
    with pytest.raises(NotFittedError):
        encoder.transform(x[:, :1])


def test_few_rows_cannot_confirm_a_budget_and_a_seed_repeats():
    x, y, s = draw(0, 300)
    with pytest.warns(UnconfirmedBudgetWarning, match="75 validation rows"):
        first, second = (
            Guarded().fit_transform(x[:, 1:], y, sensitive_features=s) for _ in range(2)
        )
    np.testing.assert_array_equal(first, second)
    with pytest.raises(ValueError, match="needs 120 rows"):
        Guarded().fit(x[:100], y[:100], sensitive_features=s[:100])
