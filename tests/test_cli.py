import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scratch_workflow import digest
from typer.testing import CliRunner

from fairrep import load
from fairrep.cli import app
from fairrep.tabular.example import loans

ROLES = ["--target", "repaid", "--sensitive", "sex"]


def run(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans(1500).to_csv("loans.csv", index=False)


def test_help_imports_nothing_heavy():
    program = "import sys, fairrep.cli; assert not {'numpy', 'torch', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert "Example: fairrep fit" in run("fit", "--help")


def test_fit_transform_and_audit_an_awkward_table(tmp_path):
    table = loans(9000).rename(columns={"sex": "<b>", "income": "=1+1", "hours": "a_b%"})
    table["band"] = pd.qcut(
        table["debt_ratio"].rank(method="first"), 4, labels=list("abcd")
    ).astype(str)
    table.loc[0, "band"] = "only one"
    table.loc[1:3, "<b>"] = None
    table.loc[4:90, "=1+1"] = None
    table["title"], table["id"] = table["<b>"].str[0], [f"=p{row}" for row in table.index]
    table[:7000].to_csv("old.csv", index=False)
    table[7000:].iloc[:, ::-1].to_csv("new.csv", index=False)
    roles = ["--target", "band", "--sensitive", "<b>"]

    facts = run("fit", "old.csv", *roles, "--out", "model", "--json")
    assert facts["before"]["attacker_auc"] > 0.9
    assert facts["after"]["attacker_auc"] < 0.57
    assert facts["after"]["target_accuracy"] > 0.8
    notes = " ".join(facts["notes"])
    for expected in (
        "3 of 7,000 rows have no '<b>'",
        "of one row",
        "'title' is a copy",
        "'id' looks",
    ):
        assert expected in notes
    page = (tmp_path / "model/report.html").read_text()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page

    run("transform", "model", "new.csv", "--out", "z.csv", "--keep", "id")
    z = pd.read_csv("z.csv")
    assert list(z.pop("id")[:2]) == ["'=p7000", "'=p7001"]
    np.testing.assert_allclose(z, load("model").transform(table[7000:]))
    assert facts["encoder_sha256"] == digest(tmp_path / "model/encoder.safetensors")
    table[7000:].to_csv("same.csv", index=False)
    run("transform", "model", "same.csv", "--out", "z.npz")
    assert run("audit", "same.csv", *roles, "--embedding", "z.npz", "--json")["attacker_auc"] < 0.57
    assert "<b>: leaks" in run("audit", "new.csv", *roles)
    for name in ("<b>", "title"):
        assert "sensitive" in run(
            "transform", "model", "new.csv", "--out", "k.csv", "--keep", name, code=2
        )
    assert "--force" in run("fit", "old.csv", *roles, "--out", "model", code=2)
    assert "--force" in run("transform", "model", "new.csv", "--out", "z.csv", code=2)
    run("transform", "model", "new.csv", "--out", "z.csv", "--force")
    assert "id" not in pd.read_csv("z.csv")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_kept_columns_are_not_altered(suffix):
    table = loans(5).assign(id=["007", "+49", "1.10", "NA", "9007199254740995"], rate="-1.50")
    table.to_csv("t.csv", index=False)
    saved = Path(__file__).parent / "format1/linear.safetensors"
    run("transform", saved, "t.csv", "--out", f"z.{suffix}", "--keep", "id", "--keep", "rate")
    read = pd.read_csv if suffix == "csv" else pd.read_excel
    kept = read(f"z.{suffix}", dtype=str, keep_default_na=False)[["id", "rate"]]
    assert kept.equals(table[["id", "rate"]])


@pytest.mark.parametrize("rare", [0, 5])
def test_an_impossible_budget_fails_and_writes_a_report_but_no_encoder(tmp_path, rare):
    x, noise = np.random.default_rng(0).standard_normal((2, 3000))
    sex = np.where(np.arange(3000) < rare, "other", np.where(0.6 * x > noise, "male", "female"))
    pd.DataFrame({"x": np.sign(x), "repaid": x > 0, "sex": sex}).to_csv("t.csv", index=False)
    assert "Verdict: exceeded" in run("fit", "t.csv", *ROLES, "--out", "model", code=1)
    assert not (tmp_path / "model/encoder.safetensors").exists()
    assert "Verdict: exceeded" in (tmp_path / "model/report.html").read_text()


@pytest.mark.parametrize("method", [["linear-sarl"], ["kernel-sarl", "--include-rows"]])
def test_sarl_is_marked_as_audited(method, tmp_path):
    facts = run(
        "fit", "loans.csv", *ROLES, "--out", "m", "--max-auc", 0.7, "--json", "--method", *method
    )
    assert (facts["verdict"], facts["auc_bound"], len(facts["candidates"])) == ("met", None, 6)
    assert "Audited, not certified" in (tmp_path / "m/report.html").read_text()
    assert len(np.unique(load("m").transform(loans(99)))) == 99


def test_every_target_counts_or_a_second_one_is_refused():
    facts = run(
        "fit",
        "loans.csv",
        *ROLES,
        "--target",
        "debt_ratio",
        "--out",
        "m",
        "--max-auc",
        0.7,
        "--json",
    )
    assert facts["targets"] == ["repaid", "debt_ratio"]
    assert not set(facts["targets"]) & set(facts["inputs"])
    assert load("m").transform(loans(9)).shape == (9, 2)
    assert "one --target" in run(
        "synthesize", "loans.csv", *ROLES, "--target", "sector", "--out", "a.csv", code=2
    )


def test_a_refusal_or_a_failed_write_leaves_an_earlier_encoder_with_its_own_report(
    tmp_path, monkeypatch
):
    def files():
        return {path.name: digest(path) for path in (tmp_path / "m").iterdir() if path.is_file()}

    def full_disk(*arguments):
        raise OSError("No space left on device")

    run("fit", "loans.csv", *ROLES, "--out", "m", "--max-auc", 0.7)
    earlier = files()
    assert "refused" in run(
        "fit", "loans.csv", *ROLES, "--out", "m", "--max-auc", 0.501, "--force", code=1
    )
    monkeypatch.setattr("fairrep.report.encoder_report.draw_front", full_disk)
    run("fit", "loans.csv", *ROLES, "--out", "m", "--max-auc", 1, "--force", code=2)
    assert files() == earlier


def test_with_nothing_to_keep_there_is_a_report_too(tmp_path):
    loans()[["age", "sex", "repaid"]].to_csv("t.csv", index=False)
    assert not run("fit", "t.csv", *ROLES, "--out", "m", "--json", code=1)["met"]
    assert "nothing useful can be kept" in (tmp_path / "m/report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "repayed", "--sensitive", "sex"], "did you mean 'repaid'"),
        ([*ROLES, "--lam", "1"], "--lam is not an option"),
        ([*ROLES, "--levels", "many"], "not a whole number"),
        ([*ROLES, "--method", "kernel-sarl"], "--include-rows"),
        (["--target", "sex", "--sensitive", "SEX"], "must all differ"),
    ],
)
def test_wrong_columns_are_named(arguments, message):
    assert message in run("fit", "loans.csv", *arguments, "--out", "model", code=2)
