"""After a fault, or through a cluster, the tables are those of an undisturbed local run."""

import os
import random
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from scratch_workflow import ROOT, command, set_up, snakemake, study

pytestmark = pytest.mark.xdist_group("faults")
TABLE = "results/tables/table1.csv"


def prepare(folder, url):
    set_up(
        folder,
        url,
        {"german": study("german", linear_sarl={"lam": [0, 1]})},
        mirrors=["shelf"],
        seeds=[0],
    )
    return folder


@pytest.fixture
def folder(tmp_path, closed_url):
    return prepare(tmp_path, closed_url)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, closed_url):
    folder = prepare(tmp_path_factory.mktemp("undisturbed"), closed_url)
    snakemake(folder, "table1")
    table = (folder / TABLE).read_text()
    assert "german,linear-sarl,target_accuracy,0." in table
    return table


def test_killed_at_random_moments(folder, undisturbed):
    for attempt in range(3):
        run = subprocess.Popen(
            command(folder, "table1"), cwd=folder, stderr=subprocess.PIPE, start_new_session=True
        )
        next(line for line in run.stderr if line.endswith(b"started\n"))
        if attempt:  # the first kill falls among the imports, the others just after a job
            next(line for line in run.stderr if line.startswith(b"["))
        time.sleep(random.Random(attempt).uniform(0, 0.2))
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
        if not attempt:
            assert "--unlock" in snakemake(folder, "table1", succeeds=False)
        snakemake(folder, "--unlock")
    assert not (folder / TABLE).exists()
    snakemake(folder, "table1")
    assert (folder / TABLE).read_text() == undisturbed


def test_a_download_that_is_corrupted_later(folder, undisturbed):
    snakemake(folder, "data/downloads/german")
    with (folder / "data/downloads/german/german.data").open("r+b") as file:
        file.write(b"B")
    assert "Run `rm -r data/downloads/german`" in snakemake(folder, "table1", succeeds=False)
    shutil.rmtree(folder / "data/downloads/german")
    snakemake(folder, "table1")
    assert (folder / TABLE).read_text() == undisturbed


def test_a_full_disk(folder, undisturbed):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("mounting a small disk needs Linux's user namespaces")
    (folder / "disk").mkdir()
    run = shlex.join(command(folder, "table1"))
    script = f"""
        mount -t tmpfs -o size=300k none disk && cd disk && cp ../*.yaml . && ln -s ../shelf .
        ! {run} && mount -o remount,size=100m . && {run} && cp {TABLE} ..
    """
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "No space left on device" in done.stderr
    assert (folder / "table1.csv").read_text() == undisturbed


@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid(), reason="needs Slurm, and root")
def test_through_slurm(folder, undisturbed):
    options = "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 1"
    output = snakemake(
        folder,
        "table1",
        *("--profile", f"{ROOT}/profiles/slurm", "--seconds-between-status-checks", "1"),
        *options.split(),
        through=["bash", ROOT / ".ci/slurm"],
    )
    assert output.count("has been submitted with SLURM jobid") == 4
    assert (folder / TABLE).read_text() == undisturbed
