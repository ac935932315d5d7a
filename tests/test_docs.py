"""Every example in the docs runs. Pipeline commands are dry runs, but for the offline example."""

import re
import shlex
import shutil

import pandas as pd
import pytest
import yaml
from scratch_workflow import ROOT, snakemake
from snakemake.utils import update_config
from typer.testing import CliRunner

from fairrep.cli import app
from fairrep.encoders.network_sweep import sweep_networks
from fairrep.studies.config import read_config
from fairrep.studies.data.public import gaussians
from fairrep.tabular.example import loans

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "workflow/resources/resnet110.md",
]
GET_UV = "python3 -m pip install -qU --target .uv uv"
# These install the project and start this very test run, or need the real data.
NOT_RUN = ("uv run pytest", "uv run python benchmarks/")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_command(line, folder):
    program, *arguments = shlex.split(line.removeprefix("uv run "), comments=True)
    if program == "fairrep":
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    elif "examples/study.yaml" in arguments:
        snakemake(folder, *arguments, "--config", "seeds=[0]", "--cores", "1")
        table = pd.read_csv(folder / "results/tables/loans.csv").set_index(["metric", "method"])
        assert (
            table["mean"]["attacker_auc", "raw"]
            > 0.9
            > 0.56
            > table["mean"]["attacker_auc", "guarded"]
        )
    elif "conda" not in arguments or shutil.which("conda"):
        assert program == "snakemake"
        arguments = [f"{ROOT}/{one}" if one.startswith("profiles/") else one for one in arguments]
        assert "Job stats" in snakemake(folder, *arguments, "--dry-run")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "config.yaml", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for language, text in blocks(page):
        assert language in ("python", "sh", "yaml", "text")
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            config = yaml.safe_load((ROOT / "config.yaml").read_text())
            update_config(config, yaml.safe_load(text))
            read_config(config)
        elif language == "sh":
            for line in text.replace(f"{GET_UV} && ", "").replace(".uv/bin/uv", "uv").splitlines():
                if not line.startswith(NOT_RUN):
                    run_command(line, tmp_path)
    if "EqualMeans" in names:
        splits = dict(enumerate(gaussians(None, [0])))
        (embedding,) = sweep_networks(names["EqualMeans"], splits, {"penalty": 1, "steps": 5})
        assert embedding.parts["test"].shape == (1000, 8)


def test_ci_starts_as_the_readme_does():
    assert GET_UV in (ROOT / "README.md").read_text()
    assert GET_UV in (ROOT / ".ci/run").read_text()


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_the_shipped_example_is_the_generated_one():
    pd.testing.assert_frame_equal(pd.read_csv(ROOT / "examples/loans.csv"), loans())
