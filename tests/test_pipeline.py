"""The real workflow, on small made-up files and a small configuration."""

import hashlib
import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from fake_files import write_cifar, write_german

ROOT = Path(__file__).parents[1]


@pytest.fixture
def closed_url():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}/"


def set_up(folder, url, studies, **changes):
    """A working folder whose files lie in `shelf`, which is not a mirror."""
    (folder / "shelf").mkdir()
    write_german(folder / "shelf")
    write_cifar(folder / "shelf/cifar-100-binary.tar.gz")
    sources = {
        source: [{"name": name, "sha256": [digest(folder / "shelf" / name)], "urls": [url]}]
        for source, name in [("german", "german.data"), ("cifar100", "cifar-100-binary.tar.gz")]
    }
    (folder / "sources.yaml").write_text(yaml.safe_dump(sources))
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config |= {"seeds": [0, 1], "mirrors": ["mirror"], "sources": "sources.yaml", "device": "cpu"}
    config["backbone"]["recipe"] |= {"epochs": 2, "blocks": 1, "batch_size": 16}
    config["backbone"]["weights"] = "train"
    config["fairgan"] = None
    (folder / "config.yaml").write_text(yaml.safe_dump(config | {"studies": studies} | changes))


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def snakemake(folder, *arguments, succeeds=True):
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    run = subprocess.run(
        [*command, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | {"no_proxy": "127.0.0.1"},
    )
    assert (run.returncode == 0) == succeeds, run.stdout + run.stderr
    return run.stdout + run.stderr


def study(data, **methods):
    methods = {name.replace("_", "-"): changes for name, changes in methods.items()}
    return {"data": data, "front_seeds": 0, "methods": methods}


def test_a_missing_file_leaves_a_gap_that_the_next_run_fills(tmp_path, closed_url):
    studies = {
        "gaussians": study("gaussians", linear_sarl={"lam": [0, 1]}),
        "german": study("german", linear_sarl={"lam": [0, 1]}),
    }
    set_up(tmp_path, closed_url, studies)
    output = snakemake(tmp_path)
    assert "table1: results/tables/table1.csv; not run on german" in output
    assert "figure5a: results/figures/figure5a.pdf\n" in output
    assert closed_url in output
    assert "put it in mirror" in output
    table = tmp_path / "results/tables/table1.csv"
    assert set(pd.read_csv(table)["status"]) == {"not run"}
    front = pd.read_csv(tmp_path / "results/figures/figure5a.csv").set_index(["metric", "lam"])
    assert front["mean"]["adversary_accuracy", 0] > 0.65 > front["mean"]["adversary_accuracy", 1]

    (tmp_path / "shelf").rename(tmp_path / "mirror")
    assert "not run" not in snakemake(tmp_path)
    target = pd.read_csv(table).set_index("metric").loc["target_accuracy"]
    assert (target["status"], target["seeds"], target["published"]) == ("ok", 2, 0.763)
    assert target["mean"] > 0.7
    assert "Nothing to be done" in snakemake(tmp_path)
    assert "Nothing to be done" in snakemake(tmp_path, "offline")


def test_strict_runs_wrong_checksums_and_bad_configurations_fail(tmp_path, closed_url):
    set_up(tmp_path, closed_url, {"german": study("german", raw={})})
    assert "could not be had" in snakemake(tmp_path, "--config", "strict=True", succeeds=False)
    assert "did you mean 'seeds'" in snakemake(tmp_path, "--config", "seed=1", succeeds=False)
    assert "no study for table2" in snakemake(tmp_path, "table2", succeeds=False)
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/german.data").write_text("something else")
    assert "wrong checksum" in snakemake(tmp_path, succeeds=False)


def test_from_an_image_archive_to_figure_5b(tmp_path, closed_url):
    methods = {"linear_sarl": {"lam": [0, 0.3, 1]}, "ml_arl": {"penalty": 0.1}}
    end_to_end = {"enabled": True, "steps": 2, "batch_size": 4, "learning_rate": 0.001, "size": 4}
    set_up(
        tmp_path,
        closed_url,
        {"cifar100": study("cifar100", **methods)},
        mirrors=["shelf"],
        seeds=[0],
        end_to_end=end_to_end,
    )
    assert "epoch 2/2" in snakemake(tmp_path, "figure5b")
    drawn = pd.read_csv(tmp_path / "results/figures/figure5b.csv")
    target = drawn[drawn["metric"] == "target_accuracy"].set_index(["method", "lam"])
    assert target["mean"]["linear-sarl", 0] > 0.9
    assert target["status"]["linear-sarl", 1] == "1 of 1 empty"
    assert "resnet18" in target["setting"]["ml-arl", 0.1]
    accuracy = pd.read_csv(tmp_path / "results/backbone/accuracy.csv")
    assert list(accuracy["part"]) == ["train", "validation", "test"]
