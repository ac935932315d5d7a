"""Running the real workflow in a scratch folder, on small made-up files."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import yaml
from fake_files import (
    write_adult,
    write_authors_german,
    write_candidates,
    write_cifar,
    write_compas,
    write_german,
)

ROOT = Path(__file__).parents[1]
FILES = {
    "adult": ["adult.data", "adult.test"],
    "candidates": ["aug_train.csv"],
    "cifar100": ["cifar-100-binary.tar.gz"],
    "compas": ["compas-scores-two-years.csv"],
    "german": ["german.data"],
    "german-authors": ["sarl-german.mat"],
}


def set_up(folder, url, studies, **changes):
    """A working folder whose files lie in `shelf`, which is not a mirror."""
    (folder / "shelf").mkdir()
    for write in (write_adult, write_authors_german, write_candidates, write_compas, write_german):
        write(folder / "shelf")
    write_cifar(folder / "shelf/cifar-100-binary.tar.gz")
    sources = {
        source: [
            {"name": name, "sha256": [digest(folder / "shelf" / name)], "urls": [url]}
            for name in names
        ]
        for source, names in FILES.items()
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


def command(folder, *arguments):
    """With the folder's own copy of the workflow, if it has one."""
    root = folder if (folder / "Snakefile").exists() else ROOT
    return [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        f"{root}/Snakefile",
        "--cores",
        "1",
        *arguments,
    ]


def snakemake(folder, *arguments, succeeds=True, through=()):
    run = subprocess.run(
        [*through, *command(folder, *arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | {"no_proxy": "127.0.0.1"},
    )
    assert (run.returncode == 0) == succeeds, run.stdout + run.stderr
    assert not (succeeds and "InputFunctionException" in run.stderr), run.stderr
    return run.stdout + run.stderr


def study(data, **methods):
    methods = {name.replace("_", "-"): changes for name, changes in methods.items()}
    return {"data": data, "front_seeds": 0, "methods": methods}
