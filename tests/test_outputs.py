"""No command loses a file, and each reads a later one as it read the first."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from fairrep import load
from fairrep.cli import app
from fairrep.core.files import atomic, together, write_text
from fairrep.tabular.example import loans

ENCODER = Path(__file__).parent / "format2/linear.safetensors"
FIT = "--target repaid --sensitive sex --max-auc 1 --out m"
KILLED = """
import os, fairrep.core.files as files
with files.atomic("z.csv") as scratch:
    scratch.with_name(".on-the-side").touch()
    os._exit(0)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, code=0):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def contents(folder="."):
    return {path.name: path.read_text() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
@pytest.mark.parametrize("force", ["", "--force"])
def test_an_input_is_never_the_output(link, force):
    loans(9).to_csv("t.csv", index=False)
    Path("e").symlink_to(ENCODER)
    if link:
        link("t.csv", "z.csv")
    said = run(f"transform e t.csv --out {'z.csv' if link else 't.csv'} {force}", code=2)
    assert "is an input" in said
    assert pd.read_csv("t.csv").shape == (9, 7)


@pytest.mark.parametrize(
    "line",
    [
        "fit m/report.json --out m",
        "synthesize t.csv --out t.csv",
        "reprogram t.csv m/report.json --source-target sector --out t.csv",
    ],
)
def test_no_other_command_replaces_its_input(line):
    for path in ("t.csv", "m/report.json"):
        write_text(path, "kept")
    assert "is an input" in run(f"{line} --target repaid --sensitive sex --force", code=2)
    assert Path("t.csv").read_text() == Path("m/report.json").read_text() == "kept"


@pytest.mark.parametrize("has_links", [True, False])
def test_an_output_that_appears_meanwhile_stays(has_links, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    with atomic("free", force=False) as scratch:
        scratch.write_text("ours")
    with pytest.raises(FileExistsError), atomic("taken", force=False) as scratch:
        scratch.write_text("ours")
        Path("taken").write_text("theirs")
    assert contents() == {"free": "ours", "taken": "theirs"}


def test_an_encoder_that_appears_during_a_fit_stays(monkeypatch):
    def other_run(report, page, *rest):
        Path("m/encoder.safetensors").write_text("theirs")

    monkeypatch.setattr("fairrep.report.encoder_report.EncoderReport.write", other_run)
    loans(300).to_csv("t.csv", index=False)
    assert "exists" in run(f"fit t.csv {FIT}", code=2)
    assert contents("m") == {"encoder.safetensors": "theirs"}


@pytest.mark.parametrize("failing", [None, "a", "b"])
def test_files_are_replaced_as_one_or_not_at_all(failing, monkeypatch):
    def publish(path, scratch):
        assert "old" not in [one.read_text() for one in paths if one.exists()]  # if killed now
        if path.name == failing:
            raise KeyboardInterrupt
        os.link(scratch, path)

    paths = list(map(Path, "abc"))
    for path in paths:
        path.write_text("old")
    monkeypatch.setattr(Path, "hardlink_to", publish)
    with suppress(KeyboardInterrupt), together(paths, force=True) as (a, b, _):
        a.write_text("new")
        b.write_text("new")
    assert contents() == (dict.fromkeys("abc", "old") if failing else dict.fromkeys("ab", "new"))


def test_only_what_ended_or_long_silent_runs_left_is_removed():
    subprocess.run([sys.executable, "-c", KILLED], check=True)
    (killed,) = Path().iterdir()
    process = killed.name.split("-")[1]  # which may well be running on another host
    elsewhere, silent = (Path(f".partial-{process}-00000000-{name}") for name in "ab")
    for path in (elsewhere, silent):
        path.mkdir()
        (path / "z.csv").touch()
    for path in (elsewhere, silent, silent / "z.csv"):
        os.utime(path, (time.time() - 2 * 86400,) * 2)
    with atomic("running"):
        write_text("other", "")
    assert {path.name for path in Path().iterdir()} == {elsewhere.name, "running", "other"}


def test_an_unexpected_error_is_not_a_missed_budget(monkeypatch):
    monkeypatch.setattr("fairrep.tabular.example.loans", lambda: 1 / 0)
    assert "ZeroDivisionError" in run("example t.csv", code=3)
    assert run("--version") == f"fairrep {metadata.version('fairrep')}\n"


def test_transform_reads_a_file_as_fit_did():
    table = loans(600).assign(debt_ratio=lambda table: 1.001 + table["debt_ratio"])
    table.loc[0, "debt_ratio"], table.loc[1::9, "age"] = 1.5, None
    written = table.assign(
        debt_ratio=table["debt_ratio"].map("{:.4g}".format).str.replace(".", ",")
    )
    written.to_csv("t.csv", index=False, header=False, na_rep="withheld")
    written[1:].to_csv("new.csv", index=False, na_rep="withheld")  # here 1,291 could be 1291
    run(f"fit t.csv {FIT} --names {','.join(table)} --missing withheld")
    run("transform m new.csv --out z.npy")
    np.testing.assert_array_equal(np.load("z.npy"), load("m").transform(table[1:]))
    assert len(np.unique(np.load("z.npy"))) > 1


@pytest.mark.parametrize("option", ["--missing waived", "--categorical fee"])
def test_audit_reads_a_column_beside_the_embedding_as_that_of_the_table(option):
    table = loans(300)
    fee = (table["age"] % 15 + 100 * (table["sex"] == "male")).astype(str)
    table["fee"] = fee.mask(table.index == 7, "waived")
    table.to_csv("t.csv", index=False)
    table[["fee", "age"]].to_csv("z.csv", index=False)
    line = "audit t.csv --target repaid --sensitive sex --embedding z.csv"
    assert "but also 'waived'" in run(line, code=2)
    assert json.loads(run(f"{line} {option} --json"))["attacker_auc"] > 0.95


def test_a_bare_matrix_follows_one_in_an_archive():
    table = loans(300)
    x = table.select_dtypes("number").to_numpy()
    np.savez("t.npz", face=x, sex=table["sex"] == "male", repaid=table["repaid"] == "yes")
    np.save("x.npy", x)
    run(f"fit t.npz {FIT}")
    run("transform m x.npy --out bare.npy")
    run("transform m t.npz --out named.npy")
    np.testing.assert_array_equal(np.load("bare.npy"), np.load("named.npy"))
