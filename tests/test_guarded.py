import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from fairrep import SARL, BudgetError, Guarded, NothingToKeepError, UnlikeRowsError
from fairrep.encoders.guarded import estimator
from fairrep.encoders.guarded.predictor import TREE_OPTIONS
from fairrep.encoders.guarded.trees import Trees
from fairrep.encoders.problem import Problem
from fairrep.tabular.example import loans


def draw(seed, count=12000):
    """Column 0 tells y and s alike, and column 1 tells s alone."""
    random = np.random.default_rng(seed)
    s = random.integers(2, size=count)
    x = random.standard_normal((count, 4)) + np.outer(s, [1, 2, 0, 0])
    return x, 2 * x[:, 0] + x[:, 2] - 1 + random.logistic(size=count) > 0, s


def auc(z, labels):
    half, labels = len(z) // 2, np.asarray(labels)
    trees = HistGradientBoostingClassifier(max_iter=20).fit(z[:half], labels[:half])
    scores = trees.predict_proba(z[half:])
    return roc_auc_score(
        labels[half:], scores[:, 1] if scores.shape[1] == 2 else scores, multi_class="ovr"
    )


def test_the_bound_holds_on_new_rows_and_a_wider_budget_buys_accuracy():
    (x, y, s), (new_x, new_y, new_s) = draw(0), draw(1, 30000)
    found = {}
    for budget in (0.55, 0.65, 1):
        encoder = Guarded(budget).fit(x, y, sensitive_features=s)
        z, certificate = encoder.transform(new_x), encoder.certificate_
        assert len(np.unique(z)) <= encoder.levels_ <= 12
        assert auc(z, new_s) - 0.005 <= certificate.auc_bound <= budget
        assert np.ptp(pd.Series(z[:, 0] > 0.5).groupby(new_s).mean()) <= certificate.gap_bound
        assert certificate.rows == pytest.approx(len(x) / 2, rel=0.35)
        found[budget] = auc(z, new_y), auc(z, new_s)
    assert 0.8 < found[0.55][0] < found[0.65][0] < found[1][0]
    assert found[0.55][1] < 0.52 < 0.7 < found[1][1]


def test_the_held_out_rows_choose_nothing(monkeypatch):
    x, y, s = draw(0, 6000)
    problems, pose = [], Problem.of
    monkeypatch.setattr(
        Problem, "of", lambda *a, **k: problems.append(pose(*a, **k)) or problems[-1]
    )
    first = Guarded(0.6).fit(x, y, sensitive_features=s)
    changed = x.copy()
    changed[problems[0].held_out, :3] = draw(1, 6000)[0][: len(problems[0].held_out), :3]
    second = Guarded(0.6).fit(changed, y, sensitive_features=s)
    np.testing.assert_array_equal(first.transform(x), second.transform(x))
    assert first.certificate_.auc_bound != second.certificate_.auc_bound


def test_if_the_first_choice_fails_the_safest_is_tried_and_the_risk_is_shared(monkeypatch):
    x, y, s = draw(0)
    risks, limits = [], estimator.certified_limits

    def spoiled(*arguments):
        risks.append(arguments[-1])
        found = limits(*arguments)
        return found.assign(upper=0.9) if len(risks) == 1 else found

    assert Guarded().fit(x, y, sensitive_features=s).levels_ > 2
    monkeypatch.setattr(estimator, "certified_limits", spoiled)
    assert Guarded().fit(x, y, sensitive_features=s).levels_ == 2
    assert (len(risks), sum(risks)) == (2, pytest.approx(0.05))


def test_where_s_shows_only_in_the_spread_the_sign_is_kept():
    random = np.random.default_rng(0)
    s, x = random.integers(2, size=12000), random.standard_normal((12000, 3))
    x[:, 0] *= 1 + 3 * s
    y = x[:, 0] > 0
    guarded, sarl = (
        encoder.fit(x[:6000], y[:6000], sensitive_features=s[:6000]).transform(x[6000:])
        for encoder in (Guarded(), SARL())
    )
    assert roc_auc_score(y[6000:], guarded[:, 0]) > 0.99
    assert auc(guarded, s[6000:]) < 0.53 < 0.75 < auc(sarl, s[6000:])


def test_given_target_evens_out_the_errors_and_keeps_what_y_tells():
    (x, y, s), (new_x, new_y, new_s) = draw(0, 20000), draw(1, 40000)
    gaps = {}
    for criterion in ("independent", "given-target"):
        z = Guarded(criterion=criterion, levels=2).fit(x, y, sensitive_features=s).transform(new_x)
        rates = pd.crosstab(new_y, new_s, z[:, 0] > 0.5, aggfunc="mean")
        overall = pd.Series(z[:, 0] > 0.5).groupby(new_s).mean()
        gaps[criterion] = np.ptp(rates.to_numpy(), axis=1).max(), np.ptp(overall)
    assert gaps["given-target"][0] < 0.04 < 0.12 < gaps["independent"][0]
    assert gaps["independent"][1] < 0.03 < 0.12 < gaps["given-target"][1]


def test_several_targets_and_sensitive_columns_of_both_kinds():
    x = np.random.default_rng(0).standard_normal((60000, 5))
    y = pd.DataFrame(
        {
            "grade": np.digitize(x[:, 0] + 0.7 * x[:, 1], [-0.6, 0.6]),
            "pay": 50 + 9 * x[:, 3] + 6 * x[:, 2],
        }
    )
    s = pd.DataFrame({"side": x[:, 1] > 0, "age": x[:, 2]})
    z = Guarded(0.58).fit(x[:40000], y[:40000], sensitive_features=s[:40000]).transform(x[40000:])
    assert z.shape == (20000, 4)
    assert np.mean(z[:, :3].argmax(1) == y["grade"][40000:]) > 0.6
    assert np.mean((z[:, 3] - y["pay"][40000:]) ** 2) < 0.7 * y["pay"].var()
    for hidden in (x[40000:, 1] > 0, x[40000:, 2] > 1, (x[40000:, 1] > 0) & (x[40000:, 2] < 0)):
        assert auc(z, hidden) < 0.56 < 0.9 < auc(x[40000:], hidden)


@pytest.mark.parametrize("criterion", ["independent", "given-target"])
def test_a_wide_embedding_with_many_nested_classes(criterion):
    random = np.random.default_rng(0)
    fine = np.arange(2400) % 48
    x = random.standard_normal((48, 1100))[fine] + 3 * random.standard_normal((2400, 1100))
    encoder = Guarded(None, criterion).fit(
        x[:2000], fine[:2000] // 12, sensitive_features=fine[:2000] % 12
    )
    assert encoder.certificate_ is None
    assert np.mean(encoder.transform(x[2000:]).argmax(1) == fine[2000:] // 12) > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_a_heavy_tailed_target_is_predicted_no_worse_than_by_a_constant(seed):
    x, _, s = draw(seed, 6000)
    y = np.exp(2 * x[:, 2] + 1.5 * np.random.default_rng(9).standard_normal(6000))
    assert Guarded(0.6).fit(x, y, sensitive_features=s).assessment_.after["target_r2"] > 0


def test_a_rare_target_is_not_lost_to_the_most_accurate_rule():
    x, _, s = draw(0, 20000)
    y = x[:, 2] - 3.5 + np.random.default_rng(1).logistic(size=len(x)) > 0
    z = Guarded(levels=2).fit_transform(x, y, sensitive_features=s)
    assert roc_auc_score(y, z[:, 0]) > 0.62


def test_a_budget_that_the_target_rules_out_is_exceeded(tmp_path):
    x, _, _ = draw(0, 3000)
    y, encoder = np.sign(x[:, 2]), Guarded()
    with pytest.raises(BudgetError, match="Verdict: exceeded") as raised:
        encoder.fit(y[:, None], y, sensitive_features=y)
    assert raised.value.closest.certificate_.auc_bound == 1
    with pytest.raises(NotFittedError):
        encoder.transform(x[:, :1])
    with pytest.raises(BudgetError, match="not saved"):
        raised.value.closest.save(tmp_path / "encoder")
    assert not list(tmp_path.iterdir())


def test_given_target_is_refused_where_the_target_is_the_sensitive_attribute():
    x, y, s = draw(0, 500)
    with pytest.raises(ValueError, match="would hide nothing"):
        Guarded(criterion="given-target").fit(x, 2 * s + y, sensitive_features=s)


def test_noise_is_nothing_to_keep():
    x, y, s = draw(0, 6000)
    with pytest.raises(NothingToKeepError):
        Guarded().fit(x[:, 3:], y, sensitive_features=s)


def test_undecided_says_how_to_go_on_and_each_way_works():
    x, y, s = draw(0)
    s = np.where(np.arange(len(s)) < 40, "rare", s)
    with pytest.raises(BudgetError, match=r"undecided.*= rare \(20 rows\)") as raised:
        Guarded().fit(x, y, sensitive_features=s)
    calls = [line.strip() for line in str(raised.value).splitlines() if "Guarded(" in line]
    wider, waived = (eval(call).fit(x, y, sensitive_features=s).certificate_ for call in calls)
    assert (wider.auc_bound > 0.6, wider.waived) == (True, [])
    assert (waived.auc_bound < 0.55, waived.waived) == (True, ["sensitive_features = rare"])


def test_the_rows_that_undecided_asks_for_are_enough():
    x, y, s = draw(0, 500)
    with pytest.raises(BudgetError, match="rows like these would settle it") as raised:
        Guarded().fit(x, y, sensitive_features=s)
    needed = raised.value.closest.assessment_.rows_needed
    assert 1500 < needed < 12000
    x, y, s = draw(1, needed)
    assert Guarded().fit(x, y, sensitive_features=s).certificate_.auc_bound <= 0.55


@pytest.mark.parametrize("kind", ["plain", "joined", "answers"])
def test_copied_rows_are_no_more_evidence(kind):
    x, y, s = draw(0, 400)
    if kind == "answers":
        x = np.hstack([x, draw(1, 400)[0], draw(2, 400)[0]]).round()
    x, y, s = (np.repeat(part, 30, axis=0) for part in (x, y, s))
    table = pd.DataFrame(x).assign(**{"order": np.arange(len(x))} if kind == "joined" else {})
    with pytest.warns(UserWarning, match="400 people"), pytest.raises(BudgetError):
        Guarded().fit(table.rename(columns=str), y, sensitive_features=s)


def test_a_quantity_that_is_mostly_zero_is_judged_among_the_others_too():
    random = np.random.default_rng(0)
    s = (random.random(20000) < 0.08) * random.lognormal(7, 1, 20000)
    x = np.column_stack([random.standard_normal(20000), np.log1p(s)])
    y = np.where(s > 0, s > 1100, x[:, 0] > 0)
    with pytest.raises(BudgetError, match="exceeded"):
        Guarded(balance=0).fit(x, y, sensitive_features=s)


def test_a_mostly_empty_column_may_not_go_blank_either():
    x, y, s = draw(0)
    x[:, 1] = x[:, 1] > 2
    encoder = Guarded().fit(x, y, sensitive_features=s)
    with pytest.raises(UnlikeRowsError, match="x1"):
        encoder.transform(x * [1, 0, 1, 1])


CHANGES = {
    "blank": ("income", lambda column: np.nan),
    "partly blank": ("income", lambda column: column.mask(column.index % 5 == 0)),
    "other units": ("income", lambda column: 1000 * column),
    "constant": ("hours", lambda column: 40),
    "respelt": ("sector", lambda column: column.replace("care", "nursing")),
}


@pytest.fixture(scope="module")
def lender():
    table = loans(12000)
    y, s = table.pop("repaid"), table.pop("sex")
    return Guarded().fit(table[:6000], y[:6000], sensitive_features=s[:6000]), table[6000:]


@pytest.mark.parametrize("change", CHANGES)
def test_rows_unlike_the_certified_ones_are_refused(lender, change):
    (encoder, table), (name, altered) = lender, CHANGES[change]
    table = table.assign(**{name: altered(table[name])})
    with pytest.raises(UnlikeRowsError, match=name):
        encoder.transform(table)
    assert encoder.transform(table, check_rows=False).shape == (6000, 1)


@pytest.mark.parametrize("size", [1, 3, 20, 500])
def test_ordinary_rows_pass_in_batches_of_any_size(lender, size):
    encoder, table = lender
    parts = [encoder.transform(table[start : start + size]) for start in range(0, 12 * size, size)]
    np.testing.assert_array_equal(np.vstack(parts), encoder.transform(table)[: 12 * size])


@pytest.mark.parametrize("classes", [1, 3])
def test_stored_trees_predict_as_lightgbm_does_and_bad_ones_are_refused(classes):
    x, _, _ = draw(0, 900)
    options = {"objective": "multiclass" if classes > 1 else "regression", "num_class": classes}
    labels = np.digitize(x[:, 0] * x[:, 1], [0, 1])
    boosters = [
        lightgbm.train(TREE_OPTIONS | options, lightgbm.Dataset(x[:rows], labels[:rows]), 7)
        for rows in (900, 500, 30)  # the last has trees of one leaf
    ]
    trees = Trees.of(boosters, 0.5)
    expected = sum(booster.predict(x, raw_score=True) for booster in boosters) / 2
    np.testing.assert_allclose(trees(x), expected.reshape(900, -1), atol=1e-12)
    for name in ("split_feature", "left_child"):
        with pytest.raises(ValueError, match="not well formed"):
            Trees(**vars(Trees.of(boosters, 1)) | {name: getattr(trees, name) + 99})


@pytest.mark.parametrize(
    "setting", [{"max_auc": 0.4}, {"levels": 1}, {"criterion": "parity"}, {"balance": 2}]
)
def test_a_bad_parameter_is_named(setting):
    x, y, s = draw(0, 100)
    with pytest.raises(ValueError, match=next(iter(setting))):
        Guarded(**setting).fit(x, y, sensitive_features=s)
