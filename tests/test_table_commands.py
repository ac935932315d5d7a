"""`repair`, `synthesize` and `reprogram`, judged by the files that they write."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from typer.testing import CliRunner

from fairrep.cli import app, reprogram
from fairrep.core.labels import Attribute
from fairrep.leakage.gaps import gap_of
from fairrep.leakage.groups import Groups
from fairrep.synthesis.overlap import twins
from fairrep.synthesis.synthetic.closeness import measure_closeness
from fairrep.tabular.example import loans

ROLES = "--target repaid --sensitive sex"
QUICK = {
    "repair": "repair t.csv --sensitive sex --max-auc 0.7",
    "synthesize": f"synthesize t.csv {ROLES} --max-gap 1 --steps 50",
    "fairgan": f"synthesize t.csv {ROLES} --max-gap 1 --steps 20 --method fairgan",
    "reprogram": f"reprogram t.csv t.csv --source-target sector {ROLES} --level realism --steps 20",
}


def run(line, code=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in line else result.output


def cells(path, separator=","):
    return pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(reprogram.SOURCE, "steps", 300)
    loans(1500).to_csv("t.csv", index=False)


@pytest.mark.parametrize("command", QUICK)
def test_spellings_come_back_and_nothing_personal_does(command):
    random, table = np.random.default_rng(5), loans(1500)
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(3000, size=1500), "D")
    table["income"] = table["income"].map("{:.2f} €".format).str.replace(".", ",")
    table["debt_ratio"] = (100 * table["debt_ratio"]).map("{:.0f}%".format)
    table["opened"] = days.strftime("%d.%m.%Y")
    table["years"] = random.choice([*map(str, range(1, 26)), ">25"], 1500)
    table["branch"] = random.choice(["007", "012", "unknown"], 1500)
    table["note"] = random.choice(["None given", "Paid late"], 1500).astype(object)
    table.loc[:99, "note"] = [f"call Person{k} at person{k}@example.org" for k in range(100)]
    table.loc[100:103, "note"] = "four rows of Kim"
    table["ssn"] = pd.array(random.choice(9 * 10**8, 1500, replace=False) + 10**8, dtype="Int64")
    table.loc[0, "ssn"] = pd.NA
    table.to_csv("t.csv", sep=";", index=False)
    assert "mark the column as categorical" in run(f"{QUICK[command]} --out o.csv", code=2)
    said = run(f"{QUICK[command]} --out o.csv --categorical years --missing unknown")
    real, out = cells("t.csv", ";"), cells("o.csv", ";")
    assert "ssn" not in out and "'ssn' looks like an identifier" in said
    assert set(out["note"]) <= {"None given", "Paid late"} and "104 of 1,500" in said
    assert len(out) == 1500 and out["opened"].nunique() > 100 and "007" in set(out["branch"])
    for name in ("age", "income", "debt_ratio", "opened", "years", "branch"):
        assert set(out[name]) <= set(real[name])


def test_repair_writes_a_report_and_a_repair_for_later_files():
    table = loans(8000).rename(columns={"hours": "<b>"}).assign(id=lambda t: t.index * 7 % 8000)
    table["id"] = table["id"].map("{:05}".format)
    table.loc[:9, "sex"] = None
    table[:4000].to_csv("t.csv", index=False)
    facts = run("repair t.csv --sensitive sex --keep id --out o.csv --save saved --json")
    real, out = cells("t.csv"), cells("o.csv")
    assert list(out) == [name for name in real if name != "sex"] and out["id"].equals(real["id"])
    assert facts["verdict"] == "met" and not facts["certified"]
    assert facts["before"]["attacker_auc"] > 0.9 > 0.53 > facts["after"]["attacker_auc"]
    for column in facts["columns"]:
        changed = np.mean(out[column["column"]] != real[column["column"]])
        assert column["changed"] == pytest.approx(changed, abs=0.003)
    assert facts["columns"][0]["column"] == "sector"
    page = Path("o.report.html").read_text()
    assert "Audited, not certified" in page and "&lt;b&gt;" in page and "<b>" not in page

    table[4000:].assign(new=1).rename(columns=str.upper).to_parquet("later.parquet")
    said = run("repair later.parquet --sensitive sex --using saved --max-auc 0.6 --out p.parquet")
    assert "'NEW' is unknown to the saved repair" in said and said.count("left out") == 1
    later = pd.read_parquet("p.parquet")
    assert later["income"].dtype == float and later["id"].tolist() == table["id"][4000:].tolist()
    assert "fairrep repair --using" in run("transform saved t.csv --out z.csv", code=2)


@pytest.mark.parametrize("kind", ["boolean", object])
def test_a_repair_of_text_leaves_a_later_files_truth_values_as_such(kind):
    table, random = loans(4000), np.random.default_rng(5)
    owns = pd.Series(random.random(4000) < np.where(table["sex"] == "male", 0.8, 0.3))
    table["owns"] = owns.astype(kind).mask(random.random(4000) < 0.1)
    table.to_csv("t.csv", index=False)
    table.to_parquet("t.parquet")
    run("repair t.csv --sensitive sex --max-auc 0.6 --out p.csv --save saved")
    run("repair t.parquet --sensitive sex --max-auc 0.6 --out o.parquet --using saved")
    real, out = (pd.read_parquet(name)["owns"] for name in ("t.parquet", "o.parquet"))
    assert out.dtype == real.dtype and set(out.dropna()) == {True, False}
    assert 0.1 < (out.astype("boolean") != real.astype("boolean")).mean() < 0.4
    assert out.astype("boolean").mean() == pytest.approx(owns.mean(), abs=0.03)


def test_a_table_that_is_sorted_by_the_groups_is_shuffled_or_refused():
    loans(3000).sort_values("sex").to_csv("t.csv", index=False)
    assert "--shuffle" in run("repair t.csv --sensitive sex --out o.csv", code=1)
    run("repair t.csv --sensitive sex --out o.csv --shuffle --max-auc 0.6")
    real, out = pd.read_csv("t.csv"), pd.read_csv("o.csv")
    assert sorted(out["age"]) == sorted(real["age"]) and np.mean(out["age"] == real["age"]) < 0.1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--out t.csv --force", "is an input"),
        ("--out o.csv --save o.csv", "a file of its own"),
        ("--out o.csv --keep sex", "'sex' is sensitive"),
        ("--out o.csv --given agee", "did you mean 'age'"),
        ("--out o.csv --given age --keep age", "both given and kept"),
    ],
)
def test_repair_names_what_is_wrong(line, message):
    assert message in run(f"repair t.csv --sensitive sex {line}", code=2)


def test_synthetic_rows_train_a_fair_classifier_where_real_ones_do_not():
    table = loans(26_000)
    table[:6000].to_csv("t.csv", index=False)
    facts = run(f"synthesize t.csv {ROLES} --out o.csv --json")
    out, new = pd.read_csv("o.csv"), table[6000:]
    assert out.dtypes.equals(pd.read_csv("t.csv").dtypes) and len(out) == 6000

    def accuracy_and_gap(rows):
        inputs = [pd.get_dummies(one.drop(columns=["repaid", "sex"])) for one in (rows, new)]
        said = HistGradientBoostingClassifier().fit(inputs[0], rows["repaid"]).predict(inputs[1])
        rates = pd.Series(said == "yes", new.index).groupby(new["sex"]).mean()
        return np.mean(said == new["repaid"]), np.ptp(rates)

    accuracy, gap = accuracy_and_gap(out)
    assert accuracy > 0.7 and gap < 0.05 and accuracy_and_gap(table[:6000])[1] > 0.12
    assert facts["target_accuracy"] == pytest.approx(accuracy, abs=0.025)
    assert facts["nearest_to_generated"] > 0.8 * facts["nearest_to_held_out"]


def test_fair_labels_do_not_excuse_an_unfair_classifier(monkeypatch):
    """Labels that are flipped by group have equal rates, and still teach the inputs' bias."""

    def flipping(table, rows, seed, steps):
        def sample(count, seed):
            new = table.rows.iloc[rows].sample(count, replace=True, random_state=seed)
            rates = (new["repaid"] == "yes").groupby(new["sex"]).mean()
            chance = (rates["male"] - rates["female"]) / rates["male"]
            flips = (new["sex"] == "male") & (np.random.default_rng(9).random(count) < chance)
            return new.assign(repaid=new["repaid"].mask(flips, "no")).reset_index(drop=True)

        return sample

    monkeypatch.setattr("fairrep.cli.synthesize.train_generator", flipping)
    table = loans(9000)
    table.assign(repaid=np.where(table["hours"] > 38, "yes", "no")).to_csv("t.csv", index=False)
    facts = run(f"synthesize t.csv {ROLES} --out o.csv --json", code=1)
    assert facts["verdict"] == "exceeded" and facts["label_parity_gap_upper"] < 0.05
    assert run(f"synthesize t.csv {ROLES} --out o.csv --json {facts['ways_on'][0]}")["met"]


@pytest.mark.parametrize(
    "command",
    [
        "repair t.csv --sensitive sex --max-auc 0.5",
        f"synthesize t.csv {ROLES} --max-gap 0 --steps 2",
        f"reprogram t.csv t.csv --source-target sector {ROLES} --steps 2",
    ],
)
def test_rows_beyond_the_budget_are_not_written(command):
    assert "nothing was written" in run(f"{command} --out o.csv", code=1)
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_reprogram_does_not_give_the_groups_away_by_the_order_of_the_rows():
    line = f"reprogram t.csv t.csv --source-target sector {ROLES} --max-auc 0.9 --steps 200"
    run(f"{line} --out unsorted.csv")
    loans(1500).sort_values(["sex", "age"]).to_csv("t.csv", index=False)
    assert "--shuffle" in run(f"{line} --out o.csv", code=1)
    run(f"{line} --out o.csv --shuffle")
    real, out = pd.read_csv("t.csv"), pd.read_csv("o.csv")
    assert len(out) == 1500 and abs(out["debt_ratio"].corr(real["debt_ratio"])) < 0.1
    assert pd.read_csv("unsorted.csv")["debt_ratio"].corr(loans(1500)["debt_ratio"]) > 0.5


def test_reprogram_writes_the_sources_columns():
    table = loans(1500).rename(columns={"income": "pay"})
    table[["pay", "debt_ratio", "sex", "repaid"]].to_csv("u.csv", index=False)
    options = "--source-target sector --carry pay=income --level realism --steps 200 --json"
    facts = run(f"reprogram t.csv u.csv {ROLES} {options} --out a.csv")
    columns = ["age", "income", "hours", "debt_ratio", "sex", "predicted_repaid"]
    assert list(pd.read_csv("a.csv")) == columns
    assert facts["target_accuracy"] > 0.7 and facts["worst_column_distance"] < 0.15


def test_the_source_never_trains_on_the_tables_held_out_rows(monkeypatch):
    table = loans(1400).assign(income=np.random.default_rng(7).random(1400).round(8))
    table.to_csv("t.csv", index=False)
    table.sample(frac=1, random_state=0).rename(columns=str.upper).to_csv("s.csv", index=False)
    seen, train, moved = {}, reprogram.train_source, reprogram.Moved.of

    def spy(name, function, position):
        return lambda *given: (seen.update({name: given[position]}), function(*given))[1]

    monkeypatch.setattr(reprogram, "train_source", spy("source", train, 0))
    monkeypatch.setattr(reprogram.Moved, "of", spy("parts", moved, 2))
    options = "--carry income=INCOME --level classifier-only --steps 2 --out o.csv"
    run(f"reprogram s.csv t.csv --source-target sector {ROLES} {options}")
    assert set(seen["source"]["INCOME"]) == set(seen["parts"].train["income"])
    assert len(seen["source"]) == 1000


def test_rows_that_agree_by_chance_are_paired_in_turn():
    table, source = pd.DataFrame({"a": list("xyxx")}), pd.DataFrame({"A": list("xxxxYz")})
    assert twins(source, table).tolist() == [0, 2, 3, 0, 1, -1]


def test_copied_rows_show_as_close():
    train, held_out, fresh = np.array_split(np.arange(3000), 3)
    table = loans(3000)
    scores = [
        measure_closeness(table.iloc[train], table.iloc[held_out], table.iloc[rows])
        for rows in (train, fresh)
    ]
    assert (scores[0]["nearest_to_generated"], scores[0]["copies_among_generated"]) == (0, 1)
    assert scores[1]["nearest_to_generated"] == pytest.approx(scores[1]["nearest_to_held_out"], 0.1)


def test_the_limits_of_a_gap_cover_the_truth_also_for_repeated_people():
    random, missed = np.random.default_rng(0), np.zeros(2)
    person, s = np.repeat(np.arange(400), 5), np.arange(400) % 2
    for _ in range(400):
        answers = (random.random(400) < 0.45 + 0.1 * s).astype(int)[person]
        for k, people in enumerate([person, None]):
            gap = gap_of(answers, [Groups.of(Attribute("s", s[person], 2), people=people)])
            missed[k] += gap.upper < 0.1
    assert missed[0] / 400 < 0.07 and missed[1] / 400 > 0.15


def test_a_table_that_is_sorted_by_a_repaired_column_shows_each_move():
    random = np.random.default_rng(0)
    s = random.random(4000) < 0.5
    table = pd.DataFrame(
        {"sex": s, "pay": random.normal(0.2 * s).round(3), "x": np.arange(4000) % 7}
    )
    for column, code in [("pay", 1), ("x", 0)]:
        table.sort_values(column).to_csv("t.csv", index=False)
        said = run("repair t.csv --sensitive sex --max-auc 0.58 --out o.csv", code)
        assert ("--shuffle" in said) == bool(code)


def test_the_report_names_no_rare_group():
    table = loans(1500)
    table.loc[:1, "sex"], table.loc[:3, "sector"] = "ask Kim", "works for Lee"
    table.loc[3, "sex"] = "female"
    table.to_csv("t.csv", index=False)
    said = run(
        "repair t.csv --sensitive sex --given sector --max-auc 0.8 --waive-under 9 --out o.csv"
    )
    page = Path("o.report.html").read_text().lower()
    assert "kim" not in page and "for lee" not in page
    assert "sex = rare value 1" in page and "sector = retail" in page
    assert "'sector' is given, so it keeps a rare value" in said
    assert cells("o.csv")["sector"].equals(cells("t.csv")["sector"])


@pytest.mark.parametrize("command", ["repair", "synthesize"])
def test_times_of_day_are_kept_also_between_formats(command):
    table = loans(1500)
    seconds = np.random.default_rng(0).integers(5 * 3600, size=1500) + 5000 * (
        table["sex"] == "male"
    )
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["age"] % 3, "D")
    table = table.assign(day=days, seen=days + pd.to_timedelta(seconds, "s"))
    table.to_csv("t.csv", index=False)
    facts = run(f"{QUICK[command]} --out o.parquet --json")
    out = pd.read_parquet("o.parquet")
    seen = pd.to_datetime(out["seen"])
    assert out["day"].dtype.kind == "M" and seen.isin(table["seen"]).all() and seen.nunique() > 500
    for column in (one for one in facts.get("columns", []) if one["column"] == "seen"):
        assert column["changed"] == pytest.approx(np.mean(seen != table["seen"]))


@pytest.mark.parametrize("telling", [True, False])
def test_a_persons_rows_are_counted_also_without_an_id(telling):
    random = np.random.default_rng(0)
    s, other = random.random((2, 1000)) < 0.5
    table = pd.DataFrame({"who": range(1000), "sex": s, "born": random.integers(9000, size=1000)})
    table = table.loc[table.index.repeat(1 + 2 * (s if telling else other))]
    table.assign(x=random.normal(size=len(table))).to_csv("t.csv", index=False)
    line = "repair t.csv --sensitive sex --group-by who --max-auc 0.65 --out o.csv"
    assert ("number of a person's rows" in run(line, int(telling))) == telling
