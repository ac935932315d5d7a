"""`Repair`, against attackers that are not its own."""

import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import fairrep
from fairrep import BudgetError, Repair, UnlikeRowsError
from fairrep.encoders.budgeted import ReadingWarning
from fairrep.tabular.example import loans

ROWS = 4000
pytestmark = pytest.mark.xdist_group("repair")


def outside_auc(table, group):
    x = pd.get_dummies(pd.DataFrame(table)).to_numpy(float)
    group, half = np.asarray(group), len(table) // 2
    model = HistGradientBoostingClassifier(max_iter=30).fit(x[:half], group[:half])
    return roc_auc_score(group[half:], model.predict_proba(x[half:])[:, 1])


def coin(seed=1):
    random = np.random.default_rng(seed)
    return random, random.random(ROWS) < 0.5


@pytest.fixture(scope="module")
def lent():
    table = loans(12_000)
    sex = table.pop("sex")
    repair = Repair().fit(table[:6000], sensitive_features=sex[:6000])
    return repair, table, sex


def test_the_groups_are_gone_from_the_table_and_from_new_rows(lent):
    repair, table, sex = lent
    assert repair.verdict_.met and not repair.verdict_.certified
    for rows in (slice(6000), slice(6000, None)):
        before, male = table[rows], sex[rows] == "male"
        after = repair.transform(before, sensitive_features=sex[rows])
        assert outside_auc(before, male) > 0.9 and outside_auc(after, male) < 0.55
        assert after.index.equals(before.index) and after.dtypes.equals(before.dtypes)


def test_the_guesses_cannot_be_turned_round():
    random, s = coin()
    table = pd.DataFrame(random.integers(30, size=(ROWS, 12)) + s[:, None]).map("c{}".format)
    repair = Repair(None).fit(table, sensitive_features=s)
    assert abs(outside_auc(repair.transform(table, sensitive_features=s), s) - 0.5) < 0.03
    # Under another index the same rows count as later ones, and are evened out too well.
    again = table.set_axis(table.index + 1)
    assert outside_auc(repair.transform(again, sensitive_features=s), s) < 0.46
    with pytest.raises(BudgetError, match="exceeded"):
        repair.set_params(max_auc=0.55).transform(again, sensitive_features=s)


def test_little_changes_and_the_columns_keep_their_distributions(lent):
    repair, table, sex = lent
    before = table[:6000]
    after = repair.transform(before, sensitive_features=sex[:6000])
    assert after[["age", "debt_ratio"]].equals(before[["age", "debt_ratio"]])
    shares = pd.crosstab(sex[:6000], before["sector"], normalize="index", margins=True)
    fewest = (shares - shares.loc["All"]).abs().sum(axis=1)[sex[:6000]].mean() / 2
    assert (after["sector"] != before["sector"]).mean() < fewest + 0.02
    levels = np.linspace(0.05, 0.95, 10)
    found = [(after["income"] <= before["income"].quantile(level)).mean() for level in levels]
    assert found == pytest.approx(levels, abs=0.02)
    assert after["income"].corr(before["income"]) > 0.85


def test_a_saved_repair_gives_the_same_table_without_pickle(lent, tmp_path):
    repair, table, sex = lent
    repair.save(tmp_path / "repair.safetensors")
    rows = {"X": table[7000:7050], "sensitive_features": sex[7000:7050]}
    loaded = fairrep.load(tmp_path / "repair.safetensors")
    pd.testing.assert_frame_equal(loaded.transform(**rows), repair.transform(**rows))


def test_a_repair_of_format_3_still_gives_its_table():
    folder = Path(__file__).parent / "format3"
    table, expected = (pd.read_csv(folder / f"repair-{name}.csv") for name in ("in", "out"))
    sex = table.pop("sex")
    found = fairrep.load(folder / "repair.safetensors").transform(table, sensitive_features=sex)
    pd.testing.assert_frame_equal(found, expected)
    assert not expected.equals(table)


def test_later_rows_in_other_units_or_groups_are_refused(lent):
    repair, table, sex = lent
    with pytest.raises(UnlikeRowsError, match="'income' has other values"):
        repair.transform(table.assign(income=1000 * table["income"]), sensitive_features=sex)
    with pytest.raises(ValueError, match="never saw a row whose 'sex' is other"):
        repair.transform(table[:50], sensitive_features=["other"] * 50)
    leaking = table[6000:9000].assign(age=lambda t: t["age"] // 2 * 2 + (sex == "male"))
    with pytest.raises(BudgetError, match="exceeded"):
        repair.transform(leaking, sensitive_features=sex[6000:9000])


def test_the_last_digit_the_hour_and_a_gap_tell_nothing_afterwards():
    random, s = coin()
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=ROWS), "D")
    table = pd.DataFrame(
        {
            "amount": 10 * random.integers(100, 900_000, ROWS) + s * random.integers(1, 10, ROWS),
            "seen": days + pd.to_timedelta(6 * random.random(ROWS) + 12 * s, "h"),
            "leave": np.where(random.random(ROWS) < 0.2 + 0.6 * s, np.nan, random.random(ROWS)),
        }
    )

    def clues(t):
        return np.column_stack([t["amount"] % 10, t["seen"].dt.hour, t["leave"].isna()])

    after = Repair().fit_transform(table, sensitive_features=s)
    assert outside_auc(clues(table), s) > 0.99 and outside_auc(clues(after), s) < 0.55
    assert after["leave"].isna().mean() == pytest.approx(table["leave"].isna().mean(), abs=0.02)


def test_columns_that_tell_only_together_are_repaired():
    random, s = coin()
    first, noise = random.standard_normal((2, ROWS))
    x = np.column_stack([first, 0.7 * np.where(s, first, -first) + 0.7 * noise])
    after = Repair().fit_transform(x, sensitive_features=s)
    assert after.shape == x.shape
    assert outside_auc(x, s) > 0.8 and outside_auc(after, s) < 0.55


def test_a_quantity_a_class_and_their_combination_are_hidden():
    random = np.random.default_rng(2)
    age, sex = random.uniform(20, 70, 8000), random.choice(["f", "m"], 8000)
    both = (age > 45) == (sex == "f")
    table = pd.DataFrame(
        {"a": age / 15 + random.normal(size=8000), "b": both + random.normal(size=8000)}
    )
    hidden = pd.DataFrame({"age": age, "sex": sex})
    after = Repair(None).fit_transform(table, sensitive_features=hidden)
    for group in (age > 45, age > 65, both):
        assert outside_auc(table, group) > 0.7 and outside_auc(after, group) < 0.55


def test_a_given_column_stays_and_nothing_is_told_beyond_it():
    random, s = coin()
    senior = random.random(ROWS) < 0.3 + 0.4 * s
    table = pd.DataFrame({"senior": senior, "pay": 3 * senior + s + random.normal(size=ROWS)})
    after = Repair(0.57, given="senior").fit_transform(table, sensitive_features=s)
    assert after["senior"].equals(table["senior"]) and after["pay"].corr(after["senior"]) > 0.75
    for rows in (senior, ~senior):
        assert outside_auc(table[rows], s[rows]) > 0.68 and outside_auc(after[rows], s[rows]) < 0.56


def test_every_type_comes_back_and_nothing_personal_does(tmp_path):
    random, s = coin()
    level = random.integers(3, size=ROWS) + s
    table = pd.DataFrame(
        {
            "small": level.astype("int8"),
            "nullable": pd.array(level, "Int64"),
            "flag": level > 1,
            "single": (level + random.random(ROWS)).astype("float32"),
            "coded": pd.Categorical(np.array(["W", "x", "Y", "z", "Kim"])[np.r_[4, level[1:]]]),
            "zoned": pd.Timestamp("2021-05-01", tz="Europe/Rome") + pd.to_timedelta(level, "D"),
            "day": [datetime.date(2020, 1, 1 + k) for k in level],
            "spelt": [f"{13 + k}.02.2020" for k in level],
            "money": [decimal.Decimal(f"{k}.50") for k in level],
            "arrow": pd.array(np.array(["a", "b", "c", "d"])[level], "string[pyarrow]"),
            "band": pd.cut(level, [-1, 0.5, 1, 3]),
            "id": [f"case-{k}" for k in range(ROWS)],
            "note": [f"call {k}" if k % 20 == 0 else "none" for k in range(ROWS)],
            "twin": np.where(s, "M", "F"),
        }
    )
    table.loc[::50, "nullable"] = None
    with pytest.warns(ReadingWarning) as warned:
        repair = Repair(None).fit(table, sensitive_features=s)
    assert sum("left out" in str(one.message) for one in warned) == 3
    repair.save(tmp_path / "saved")
    after = fairrep.load(tmp_path / "saved").transform(table, sensitive_features=s)
    pd.testing.assert_frame_equal(after, repair.transform(table, sensitive_features=s))
    kept = table.drop(columns=["id", "note", "twin"])
    assert after.dtypes.astype(str).equals(kept.dtypes.astype(str))
    assert all(after[name].isin(kept[name]).all() for name in kept.drop(columns="nullable"))
    assert "Kim" not in after["coded"].cat.categories
    stored = [one.cells.to_csv() for one in fairrep.load(tmp_path / "saved").plan_.model.domains]
    assert not any(word in text for text in stored for word in ("Kim", "case-", "call"))


def test_a_kept_column_that_tells_the_groups_is_refused():
    random, s = coin()
    names = [f"{'Mr' if one else 'Ms'} Number{k}" for k, one in enumerate(s)]
    table = pd.DataFrame({"name": names, "x": random.normal(size=ROWS) + s})
    with pytest.raises(BudgetError, match="exceeded") as refusal:
        (repair := Repair(keep="name")).fit(table, sensitive_features=s)
    with pytest.raises(BudgetError, match="not saved"):
        refusal.value.closest.save("never")
    with pytest.raises(ValueError, match="not fitted"):
        repair.transform(table, sensitive_features=s)


def test_a_persons_rows_cannot_be_averaged_back():
    random = np.random.default_rng(3)
    s, person = random.random(1500) < 0.5, np.repeat(np.arange(1500), 8)
    table = pd.DataFrame({"job": np.where(random.random(1500) < 0.1 + 0.8 * s, "a", "b")[person]})

    def auc_of_means(groups):
        after = Repair(None).fit_transform(table, sensitive_features=s[person], groups=groups)
        return outside_auc((after["job"] == "a").groupby(person).mean(), s)

    assert auc_of_means(person) < 0.56 and auc_of_means(range(len(table))) > 0.7


def dates(days):
    return pd.Series(pd.Timestamp("2015-01-05") + pd.to_timedelta(days, "D"))


@pytest.mark.parametrize("detail", ["weekday", "roundness", "wait", "minutes", "fee", "rate"])
def test_what_only_a_reader_would_work_out_tells_nothing_afterwards(detail):
    random, s = coin()
    start, extra = 7 * random.integers(400, size=ROWS), random.integers(3, size=ROWS)
    amount, hour = random.lognormal(18, 0.8, ROWS), random.random(ROWS)
    a, b = random.lognormal(10, 1, (2, ROWS)).round()
    wait = np.where(random.random(ROWS) < 0.1, random.integers(900, size=ROWS), extra + 2 * s)
    columns, clue = {
        "weekday": ({"a": dates(start + extra + 2 * s + hour)}, lambda t: t["a"].dt.day_of_week),
        "roundness": ({"a": np.where(s, amount.round(-2), amount.round(-1))}, lambda t: t % 100),
        "wait": ({"a": dates(start), "b": dates(start + wait)}, lambda t: (t.b - t.a).dt.days),
        "minutes": (
            {"a": dates(start + hour), "b": dates(start + hour + wait / 1440)},
            lambda t: (t.b - t.a).dt.total_seconds(),
        ),
        "fee": ({"a": a, "b": b, "c": a + b + 20 * wait}, lambda t: t.c - t.a - t.b),
        "rate": ({"a": a, "b": b, "c": a * b * (1 + s / 100)}, lambda t: t.c / t.a / t.b),
    }[detail]
    after = Repair(0.58).fit_transform(table := pd.DataFrame(columns), sensitive_features=s)
    assert outside_auc(clue(table), s) > 0.8 and outside_auc(clue(after), s) < 0.55


@pytest.mark.parametrize("detail", ["hour", "capitals", "visits"])
def test_the_details_of_a_kept_column_are_attacked(detail):
    def verdict(telling):
        random, s = coin()
        shown = (s if telling else random.permutation(s))[:1500]
        rows = np.repeat(np.arange(1500), 1 + 2 * shown if detail == "visits" else 1)
        kept = {
            "hour": dates(random.integers(900, size=1500) + 0.25 + shown / 2),
            "capitals": np.where(shown, "NORTH", "north"),
            "visits": random.permutation(1500),
        }[detail]
        table = pd.DataFrame({"kept": np.asarray(kept)[rows], "x": random.normal(size=len(rows))})
        try:
            repair = Repair(0.65, keep="kept").fit(table, sensitive_features=s[rows], groups=rows)
        except BudgetError as refusal:
            repair = refusal.closest
        return repair.verdict_.state

    assert (verdict(True), verdict(False)) == ("exceeded", "met")


def test_an_index_of_names_is_pointed_out():
    table = loans(300).rename(index="Person {}".format)
    sex = table.pop("sex")
    with pytest.warns(ReadingWarning, match="index is copied"):
        Repair(None).fit(table, sensitive_features=sex)


def test_a_persons_own_columns_stay_the_same_in_all_their_rows():
    person = np.repeat(np.arange(1000), 3)
    table = loans(1000).iloc[person].assign(sick=np.random.default_rng(4).poisson(4, 3000))
    sex = table.pop("sex")
    after = Repair(0.6).fit_transform(table, sensitive_features=sex, groups=person)
    varies = (after.groupby(person).nunique() > 1).mean()
    assert varies.pop("sick") > 0.9 and varies.max() == 0
    assert (after["sector"] != table["sector"]).mean() > 0.2
