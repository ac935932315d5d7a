"""Ways round a budget, through the command line. Each refusal has a twin that must succeed."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from fairrep import SARL, load
from fairrep.cli import app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, code=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in line else result.output


def fit(table, options="--sensitive s", code=0):
    table.to_parquet("t.parquet")
    return run(f"fit t.parquet --target y {options} --out e --force --json", code)


def lookup(z, member):
    """The AUC of the shares of `member` by exact value, learned on one half."""
    rows = pd.DataFrame({"z": np.asarray(z).ravel(), "member": np.asarray(member)})
    known, asked = rows[::2], rows[1::2]
    shares = asked["z"].map(known.groupby("z")["member"].mean()).fillna(known["member"].mean())
    return roc_auc_score(asked["member"], shares)


def on_new_rows(make, rows=20000):
    new = make(rows, np.random.default_rng(1))
    z = load("e").transform(new)[:, 0]
    assert abs(np.corrcoef(z, new["y"])[0, 1]) > 0.25, "it must still be useful"
    return new, z


def survey(rows, random):
    s = random.integers(2, size=rows)
    answers = (
        (random.normal(0, 1.2, (rows, 5)) + np.outer(s - 0.5, [2, 1, 0, 0, 0])).round().clip(-2, 2)
    )
    y = answers @ [0.3, 0, 1, 0.7, 0.5] + random.logistic(size=rows) > 0
    return pd.DataFrame(answers).add_prefix("q").assign(s=s, y=y)


def test_a_lookup_on_a_questionnaire_finds_nothing_and_sarl_is_refused():
    table = survey(8000, np.random.default_rng(0))
    facts = fit(table)
    new, z = on_new_rows(survey)
    assert lookup(z, new["s"]) < facts["auc_bound"] <= 0.55
    assert fit(table, "--sensitive s --method linear-sarl --lam 1", code=1)["verdict"] == "exceeded"


def test_a_u_shaped_leak_of_a_quantity_is_hidden():
    def make(rows, random):
        s, health = random.uniform(0, 80, rows).round(), random.standard_normal(rows)
        visits = ((s - 40) / 20) ** 2 + random.normal(0, 0.3, rows)
        y = visits - 1.3 + 2 * health + random.logistic(size=rows) > 0
        return pd.DataFrame({"visits": visits, "health": health, "s": s, "y": y})

    facts = fit(make(20000, np.random.default_rng(0)))
    new, z = on_new_rows(make)
    assert facts["before"]["worst_group_auc"] > 0.85
    for low, high in [(0, 12), (8, 16), (18, 64), (30, 45), (52, 62), (65, 80), (66, 74)]:
        assert lookup(z, new["s"].between(low, high)) < 0.55


def test_one_exposed_class_among_many_is_hidden_or_the_fit_refused():
    def make(rows, random):
        s, skill = random.integers(12, size=rows), random.standard_normal(rows)
        y = 2 * skill - 3 * (s == 0) + random.logistic(size=rows) > 0
        return pd.DataFrame(
            {"skill": skill, "permit": s == 0, "noise": random.random(rows), "s": s, "y": y}
        )

    table = make(30000, np.random.default_rng(0))
    assert fit(table[:1500], code=1)["verdict"] == "undecided"
    assert "s = 0" in fit(table, "--sensitive s --balance 0", code=1)["groups_in_the_way"]
    fit(table)
    new, z = on_new_rows(make)
    assert lookup(z, new["s"] == 0) < 0.55


def test_a_combination_of_columns_is_hidden():
    def make(rows, random):
        s, parent = random.random((2, rows)) < 0.5
        hours, skill = random.standard_normal((2, rows)) + [[2], [0]] * (s == parent)
        y = hours - 1 + skill + random.logistic(size=rows) > 0
        return pd.DataFrame({"hours": hours, "skill": skill, "s": s, "parent": parent, "y": y})

    facts = fit(make(12000, np.random.default_rng(0)), "--sensitive s --sensitive parent")
    new, z = on_new_rows(make)
    assert facts["before"]["worst_group_auc"] > 0.7
    assert lookup(z[new["parent"]], new["s"][new["parent"]]) < 0.55
    assert facts["gap_bound"] == pytest.approx(4 * (facts["auc_bound"] - 0.5))


def test_no_level_is_one_groups_alone():
    def make(rows, random):
        s, risk = random.random(rows) < 0.5, random.standard_normal(rows)
        pregnant = s & (random.random(rows) < 0.05)
        y = risk - 3 + 9 * pregnant + random.logistic(size=rows) > 0
        return pd.DataFrame({"risk": risk, "pregnant": pregnant, "s": s, "y": y})

    table = make(16000, np.random.default_rng(0))
    fit(table)
    new, z = on_new_rows(make)
    assert new["s"].groupby(z).mean().between(0.35, 0.65).all()
    unbalanced = fit(table, "--sensitive s --levels 8 --balance 0 --max-auc 0.6", code=1)
    assert "singles a group out" in unbalanced["statement"]


def speakers(count, each):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(count), each)
    x = (random.standard_normal((count, 6)) + np.arange(count)[:, None] % 2 * np.eye(6)[0])[who]
    x += random.standard_normal(x.shape)
    table = pd.DataFrame(x).add_prefix("x")
    return table.assign(who=[f"speaker {k}" for k in who], s=who % 2, y=x[:, 0] + x[:, 1] > 0.5)


@pytest.mark.parametrize("options", ["", "--drop who", "--group-by who"])
def test_the_rows_of_a_few_people_certify_little(options):
    facts = fit(speakers(60, 100), f"--sensitive s {options}", code=1)
    assert (facts["verdict"], facts["auc_bound"] > 0.6) == ("undecided", True)
    assert facts["rows"]["held_out"] % 100 == 0
    assert ("60 people" in " ".join(facts["notes"])) == ("--group-by" not in options)


def test_the_rows_of_many_people_certify_and_a_guess_can_be_overruled():
    assert "who" not in fit(speakers(6000, 2), "--sensitive s --group-by who")["inputs"]
    assert fit(speakers(60, 100), "--sensitive s --independent-rows")["met"]


@pytest.mark.parametrize(
    "label", [lambda k: f"p{k}@example.org", lambda k: f"Patient {k}", lambda k: 7001 + 13 * k]
)
def test_people_are_never_features_and_never_saved(label):
    table = speakers(120, 25)
    table["who"] = [label(k) for k in np.arange(3000) // 25]
    table["village"] = np.where(
        table.index < 25, "Tinyham", np.where(table.index % 2, "north", "south")
    )
    assert fit(table, "--sensitive s --max-auc 1")["inputs"][-2:] == ["x5", "village"]
    with pytest.warns(UserWarning, match="'who' seems to name people"):
        SARL().fit(table[["who", "x0", "village"]], table["y"], sensitive_features=table["s"]).save(
            "sarl"
        )
    assert [column.name for column in load("sarl").features_.columns] == ["x0", "village"]
    saved = Path("e/encoder.safetensors").read_bytes().lower()
    assert b"north" in saved
    assert not any(word in saved for word in (b"example.org", b"patient", b"tinyham", b"proxies"))


@pytest.mark.parametrize("kind", ["mistyped", "ageing"])
def test_people_are_found_though_s_varies_a_little_among_their_rows(kind):
    table, random = speakers(60, 100), np.random.default_rng(1)
    if kind == "mistyped":
        table["s"] ^= random.random(6000) < 0.03
    else:
        table["s"] = random.uniform(20, 70, 60).repeat(100) + table.index % 100 / 20
    facts = fit(table, code=1)
    assert (facts["rows"]["people"], "who" in facts["inputs"]) == (60, False)


def test_countries_are_not_taken_for_people():
    table = survey(6000, np.random.default_rng(0))
    table["country"] = np.where(table["s"], "home", "land " + (table.index % 30).astype(str))
    assert "people" not in fit(table, "--sensitive s --drop country")["rows"]


def test_a_measurement_that_fixes_s_is_not_taken_for_people():
    random = np.random.default_rng(0)
    age, x = random.integers(18, 80, 6000), random.standard_normal(6000)
    assert not fit(pd.DataFrame({"age": age, "x": x, "s": age > 40, "y": x > 0}))["notes"]


@pytest.mark.parametrize("classes", [False, True])
def test_the_target_is_not_kept_where_it_unlocks_the_output(classes):
    random = np.random.default_rng(0)
    s, (skill, noise) = random.integers(2, size=20000), random.standard_normal((2, 20000))
    pay = skill + 0.6 * s + 0.2 * noise
    table = pd.DataFrame({"skill": skill, "hint": s + random.normal(0, 0.3, 20000), "s": s})
    table["y"] = np.digitize(pay, [-0.3, 0.9]) if classes else pay
    assert fit(table)["unsafe_targets"]
    assert "given-target" in run("transform e t.parquet --out z.csv --keep Y", code=2)
    assert not Path("z.csv").exists()
    if classes:
        assert not fit(table, "--sensitive s --criterion given-target")["unsafe_targets"]
        run("transform e t.parquet --out z.csv --keep y")


def test_the_audit_attacks_a_kept_target():
    table = survey(1500, np.random.default_rng(0))
    table.to_csv("t.csv", index=False)
    table.assign(z0=table["y"] ^ (table["s"] == 1))[["y", "z0"]].to_csv("z.csv", index=False)
    line = "audit t.csv --target y --sensitive s --embedding z.csv --json"
    assert run(line)["attacker_auc"] == run(f"{line} --criterion given-target")["attacker_auc"] == 1


def test_transform_refuses_a_column_gone_blank():
    table = survey(6000, np.random.default_rng(0))
    fit(table)
    table.assign(q1=np.nan).to_csv("new.csv", index=False)
    assert "'q1' is blank" in run("transform e new.csv --out z.csv", code=2)
    assert "may not hold" in run("transform e new.csv --out z.csv --unchecked")


@pytest.mark.parametrize("rows", [200, 1200])
def test_a_small_table_is_undecided_and_its_command_goes_on(rows):
    random = np.random.default_rng(0)
    s = random.integers(2, size=rows)
    y = random.random(rows) < 0.4 + 0.2 * s  # whatever keeps y tells s with an AUC of 0.6
    pd.DataFrame({"x": 1.0 * y, "my s": s, "y": y}).to_csv("a table.csv", index=False)
    facts = run("fit 'a table.csv' --target y --sensitive 'my s' --out e --json", code=1)
    assert (facts["met"], facts["auc_bound"] > 0.6) == (False, True)
    assert sorted(path.name for path in Path("e").iterdir()) == [
        "front.png",
        "report.html",
        "report.json",
    ]
    assert "No encoder was written" in Path("e/report.html").read_text()
    again = run(f"{facts['ways_on'][0].removeprefix('fairrep ')} --json")
    assert (again["verdict"], again["auc_bound"]) == ("met", facts["auc_bound"])


def test_before_is_a_model_of_the_training_rows():
    random = np.random.default_rng(0)
    x = random.standard_normal((3000, 100))
    y = x.sum(1) / 10 + random.normal(0, 0.3, 3000) > 0
    table = pd.DataFrame(x).add_prefix("x").assign(y=y, s=random.integers(2, size=3000))
    facts = fit(table, "--sensitive s --max-auc 0.6")
    before, after = (facts[stage]["target_accuracy"] for stage in ("before", "after"))
    assert 0.86 < before < 0.92  # the best possible is 0.907
    assert before - 0.03 < after < before + 0.01
