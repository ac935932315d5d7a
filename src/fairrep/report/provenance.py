"""What produced a set of results: code, data, versions, hardware and time."""

import contextlib
import json
import os
import platform
import subprocess
from importlib import metadata
from pathlib import Path

import pandas as pd

from fairrep.images.hub import REVISION
from fairrep.studies.data.checksums import CHECKSUMS

PACKAGES = ["snakemake", "numpy", "scipy", "torch", "scikit-learn", "pandas", "concept-erasure"]


def setting(checkout: Path, run: Path = Path()) -> pd.DataFrame:
    """Devices are as the jobs in the folder `run` noted them, perhaps on other machines."""
    facts = {
        "Commit": _commit(checkout),
        "Hardware": _hardware(),
        "Python": platform.python_version(),
    }
    for package in PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            facts[package] = metadata.version(package)
    devices = run / "logs/devices"
    for note in sorted(devices.rglob("*.txt")):
        job = " ".join(note.relative_to(devices).with_suffix("").parts)
        facts[f"Device of {job}"] = note.read_text(encoding="utf-8")
    backbones = run / "data/backbones"
    for note in sorted(backbones.rglob(REVISION)):
        facts[f"Backbone {note.parent.relative_to(backbones)}"] = note.read_text(encoding="utf-8")
    return pd.DataFrame(facts.items(), columns=["Item", "Value"])


def checksums(downloads: Path) -> pd.DataFrame:
    files = sorted(downloads.glob(f"*/{CHECKSUMS}"))
    rows = [pair for file in files for pair in json.loads(file.read_text()).items()]
    return pd.DataFrame(rows, columns=["File", "SHA-256"])


def costs(folder: Path) -> pd.DataFrame:
    """Per rule, from Snakemake's benchmark files, which are `RULE.tsv` or lie under `RULE/`."""
    jobs = [
        (file.relative_to(folder).parts[0].removesuffix(".tsv"), job.s, job.max_rss)
        for file in folder.rglob("*.tsv")
        if not {"quick", "quick.tsv"} & set(file.relative_to(folder).parts)  # not in the report
        for job in pd.read_csv(file, sep="\t", na_values="-").itertuples()
    ]
    rules = pd.DataFrame(jobs, columns=["rule", "seconds", "megabytes"]).groupby("rule")
    summary = {
        "Jobs": rules.size(),
        "Total seconds": rules["seconds"].sum(),
        "Longest job, seconds": rules["seconds"].max(),
        "Peak memory, MB": rules["megabytes"].max(),
    }
    table = pd.DataFrame(summary).astype(float).fillna(0).round().astype(int)
    return table.sort_values("Total seconds", ascending=False).reset_index(names="Rule")


def _commit(checkout: Path) -> str:
    command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return "unknown: not a git checkout"


def _hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{os.cpu_count()} cores, {(names or [platform.machine()])[0]}, {platform.system()}"
