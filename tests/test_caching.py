"""What each kind of edit reruns, read from dry runs after one real run."""

import re
import shutil

import pytest
from scratch_workflow import ROOT, set_up, snakemake, study

from fairrep.tabular.example import loans

pytestmark = pytest.mark.xdist_group("caching")
TARGETS = ["mine", "table1"]
MINE = {"tables/mine", "figures/mine"}


def chain(name, first="fit"):
    steps = ["fit", "probe", "select", "audit"]
    return {f"{step}/{name}" for step in steps[steps.index(first) :]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, closed_url):
    folder = tmp_path_factory.mktemp("caching")
    for name in ("src", "workflow", "profiles", "envs", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    # Padded to over 1 MB, beyond which Snakemake would judge it by its time stamp.
    loans(200).assign(padding="x" * 6000).to_csv(folder / "mine.csv", index=False)
    mine = {"file": "mine.csv", "target": "repaid", "sensitive": "sex"}
    studies = {
        "german": study("german", raw={}),
        "mine": mine | {"most_seeds": 1, "methods": {"raw": {}, "linear-sarl": {"lam": 0.123}}},
    }
    studies["german"]["most_seeds"] = 1
    set_up(folder, closed_url, studies, mirrors=["shelf"])
    snakemake(folder, *TARGETS)
    return folder


EVERY_PROBE = {
    job for name in ("mine/raw", "mine/linear-sarl", "german/raw") for job in chain(name, "probe")
}
ALL_MINE = {"prepare/mine", "noise/mine", *chain("mine/raw"), *chain("mine/linear-sarl"), *MINE}
EDITS = {
    "a comment": (
        "src/fairrep/encoders/sarl/path.py",
        "NULL_CUTOFF =",
        "# why\nNULL_CUTOFF =",
        set(),
    ),
    "a touched table": ("mine.csv", "", "", set()),
    "a touched download": ("data/downloads/german/german.data", "", "", set()),
    "a figure's style": ("src/fairrep/report/style.py", "dpi=150", "dpi=99", {"figures/mine"}),
    "a method's code": (
        "src/fairrep/encoders/sarl/path.py",
        "= 50",
        "= 49",
        chain("mine/linear-sarl") | MINE,
    ),
    "one more lam": (
        "config.yaml",
        "lam: 0.123",
        "lam: [0.123, 1]",
        chain("mine/linear-sarl") | MINE,
    ),
    "one more seed": (
        "config.yaml",
        "most_seeds: 1\n    sensitive",
        "most_seeds: 2\n    sensitive",
        ALL_MINE,
    ),
    "a changed table": ("mine.csv", "female", "male", ALL_MINE),
    "a probe": (
        "src/fairrep/leakage/probes.py",
        "rate=0.01",
        "rate=0.02",
        {*EVERY_PROBE, "noise/mine", "noise/german", "tables/table1", *MINE},
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reruns_exactly_what_it_affects(folder, edit):
    file, old, new, expected = EDITS[edit]
    original = (folder / file).read_text()
    assert old in original
    (folder / file).write_text(original.replace(old, new, 1))
    try:
        output = snakemake(folder, *TARGETS, "--dry-run")
    finally:
        (folder / file).write_text(original)
    assert set(re.findall(r"log: logs/(.*)\.log", output)) == expected
