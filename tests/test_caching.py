"""What each kind of edit reruns, read from dry runs after one real run."""

import re
import shutil

import pytest
from scratch_workflow import ROOT, set_up, snakemake, study

from fairrep.tabular.example import loans

pytestmark = pytest.mark.xdist_group("caching")
TARGETS = ["my-loans", "table1"]
MINE = {"tables/my-loans", "figures/my-loans"}
OWN_METHOD = """
from sklearn.preprocessing import FunctionTransformer
from .helper import COLUMNS

def first(k):
    return FunctionTransformer(lambda x: x[:, : k * COLUMNS])

def unused():
    from fairrep import SARL
"""


def chain(name, first="fit"):
    steps = ["fit", "probe", "select", "audit"]
    return {f"{step}/{name}" for step in steps[steps.index(first) :]}


def replace(file, old, new):
    original = file.read_text()
    assert old in original
    file.write_text(original.replace(old, new, 1))
    return original


@pytest.fixture(scope="module")
def folder(tmp_path_factory, closed_url):
    folder = tmp_path_factory.mktemp("caching")
    for name in ("src", "workflow", "profiles", "envs", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    # Padded to over 1 MB, beyond which Snakemake would judge it by its time stamp.
    loans(200).assign(padding="x" * 6000).to_csv(folder / "mine.csv", index=False)
    (folder / "lab").mkdir()
    for name, text in {"__init__": "", "helper": "COLUMNS = 2", "method": OWN_METHOD}.items():
        (folder / f"lab/{name}.py").write_text(text)
    mine = {"file": "mine.csv", "target": "repaid", "sensitive": "sex"}
    studies = {
        "german": study("my-credit", own={}),
        "my-loans": mine | {"most_seeds": 1, "methods": {"raw": {}, "linear-sarl": {"lam": 0.123}}},
    }
    studies["german"]["most_seeds"] = 1
    set_up(folder, closed_url, studies, mirrors=["shelf"])
    own = 'methods:\n  own: {encoder: "lab/method.py:first", k: 3, label: Mine}'
    replace(folder / "config.yaml", "\nmethods:", f"\n{own}")
    # A data set with a hyphen in its name, added as docs/extending.md says.
    replace(folder / "sources.yaml", "german:", "my-credit:")
    replace(folder / "src/fairrep/studies/config.py", '"german",', '"my-credit",')
    replace(
        folder / "src/fairrep/studies/data/public.py", '"german": german', '"my-credit": german'
    )
    snakemake(folder, *TARGETS)
    return folder


EVERY_PROBE = {
    job
    for name in ("my-loans/raw", "my-loans/linear-sarl", "german/own")
    for job in chain(name, "probe")
}
ALL_MINE = {
    "prepare/my-loans",
    *chain("my-loans/raw"),
    *chain("my-loans/linear-sarl"),
    *MINE,
}
OWN = chain("german/own") | {"tables/table1"}
EDITS = {
    "a user's method": ("lab/method.py", "k * COLUMNS", "k + COLUMNS", OWN),
    "a module that it imports": ("lab/helper.py", "2", "3", OWN),
    "its label": ("config.yaml", "label: Mine", "label: Ours", MINE | {"tables/table1"}),
    "the figures' config": ("config.yaml", "titles: true", "titles: false", {"figures/my-loans"}),
    "a comment": (
        "src/fairrep/encoders/sarl/path.py",
        "NULL_CUTOFF =",
        "# why\nNULL_CUTOFF =",
        set(),
    ),
    "a touched table": ("mine.csv", "", "", set()),
    "a touched download": ("data/downloads/my-credit/german.data", "", "", set()),
    "a figure's style": ("src/fairrep/report/style.py", '"0.92"', '"0.9"', {"figures/my-loans"}),
    "a method's code": (
        "src/fairrep/encoders/sarl/path.py",
        "= 50",
        "= 49",
        chain("my-loans/linear-sarl") | MINE | OWN,  # which has `from fairrep import SARL`
    ),
    "one more lam": (
        "config.yaml",
        "lam: 0.123",
        "lam: [0.123, 1]",
        chain("my-loans/linear-sarl") | MINE,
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
        {*EVERY_PROBE, "tables/table1", *MINE},
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reruns_exactly_what_it_affects(folder, edit):
    file, old, new, expected = EDITS[edit]
    original = replace(folder / file, old, new)
    try:
        output = snakemake(folder, *TARGETS, "--dry-run")
    finally:
        (folder / file).write_text(original)
    assert set(re.findall(r"log: logs/(.*)\.log", output)) == expected


def test_an_edit_to_the_optimiser_trains_new_weights(folder):
    weights = "results/backbone/resnet110.safetensors"
    snakemake(folder, weights)
    before = (folder / weights).read_bytes()
    replace(folder / "src/fairrep/images/muon.py", "momentum: float = 0.7", "momentum: float = 0.2")
    assert "epoch 1/2" in snakemake(folder, weights)
    assert (folder / weights).read_bytes() != before
