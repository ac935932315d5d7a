"""A forked job must look, to Snakemake and to the user, like one that was started afresh."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from scratch_workflow import set_up, snakemake, study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux only")
# Stands in for Snakemake: it lives until its input closes.
OWNER = """
import signal
from fairrep.studies.forking import start_server
signal.signal(signal.SIGINT, signal.default_int_handler)
print(start_server(["numpy.random", "no_such_library"]), flush=True)
signal.signal(signal.SIGINT, signal.SIG_IGN)
input()
"""
REPORT = """
import json, os, sys
from pathlib import Path
warm = "numpy" in sys.modules
import numpy
facts = [warm, os.getcwd(), os.environ["MARK"], __name__, numpy.random.rand()]
Path("facts").write_text(json.dumps(facts))
"""
SLEEP = """
import os, time
from pathlib import Path
try:
    Path("pid").symlink_to(str(os.getpid()))
    time.sleep(60)
finally:
    Path("tidied").touch()
"""
LARGE_METHOD = """
import sys
assert "seaborn" in sys.modules  # which no fit imports
from sklearn.preprocessing import FunctionTransformer as make
ballast = b"x" * 200 * 2**20
"""


class Run:
    def __init__(self, folder):
        self.folder = folder
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.owner = subprocess.Popen([sys.executable, "-c", OWNER], **pipes, process_group=0)
        self.prefix = self.owner.stdout.readline()
        (self.server,) = psutil.Process(self.owner.pid).children()
        self.socket = Path(next(word for word in self.prefix.split() if word.endswith("/jobs")))

    def start(self, source, threads=1):
        script = self.folder / ".snakemake/scripts/job.py"
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(source)
        return subprocess.Popen(
            ["bash", "-c", f"set -euo pipefail; {self.prefix} {sys.executable} {script}"],
            cwd=self.folder,
            env=os.environ | {"OMP_NUM_THREADS": str(threads), "MARK": "the job's"},
            process_group=self.owner.pid,
        )

    def facts(self, threads=1):
        assert self.start(REPORT, threads).wait() == 0
        return json.loads((self.folder / "facts").read_text())

    def sleeping(self):
        client = self.start(SLEEP)
        wait_until((self.folder / "pid").is_symlink)
        return client, psutil.Process(int(str((self.folder / "pid").readlink())))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path)
    yield run
    run.owner.communicate("\n")
    wait_until(lambda: has_ended(run.server))
    assert not run.socket.parent.exists()


def test_a_fork_has_the_libraries_and_its_own_folder_environment_and_random_numbers(run):
    first, second = run.facts(), run.facts()
    assert first[:4] == second[:4] == [True, str(run.folder), "the job's", "__main__"]
    assert first[4] != second[4]
    assert run.socket.parent.stat().st_mode & 0o077 == 0


def test_a_job_of_several_threads_starts_afresh(run):
    assert run.facts(threads=2)[0] is False


def test_jobs_start_afresh_once_the_server_is_lost(run):
    run.server.kill()
    assert run.facts()[0] is False


def test_a_failure_keeps_its_status(run):
    failures = {"1 / 0": 1, "raise SystemExit(7)": 7, "import os; os.kill(os.getpid(), 9)": 137}
    assert {source: run.start(source).wait() for source in failures} == failures


def test_ctrl_c_lets_the_job_tidy_up_before_it_is_reported(run):
    client, _ = run.sleeping()
    os.killpg(run.owner.pid, signal.SIGINT)
    assert client.wait() == 130
    assert (run.folder / "tidied").exists()


@pytest.mark.parametrize("killed", ["client", "owner"])
def test_no_job_is_left_behind(run, killed):
    client, job = run.sleeping()
    (client if killed == "client" else run.owner).kill()
    wait_until(lambda: has_ended(job))
    assert client.wait() != 0


def test_the_workflow_forks_its_jobs_and_records_their_own_memory(tmp_path, closed_url):
    (tmp_path / "method.py").write_text(LARGE_METHOD)
    studies = {"german": study("german", mine={})}
    methods = {"mine": {"encoder": "method.py:make"}}
    set_up(tmp_path, closed_url, studies, mirrors=["shelf"], methods=methods, seeds=[0])
    snakemake(tmp_path, "results/studies/german/mine/embeddings.safetensors")
    costs = pd.read_csv(tmp_path / "logs/costs/fit_sweep/german/mine.tsv", sep="\t")
    assert costs["max_rss"].item() > 200


def test_snakemake_plans_only_when_a_job_ends_unless_it_is_given_a_limit(tmp_path, closed_url):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom sklearn.decomposition import PCA\ntime.sleep(2)\n"
    )
    methods = {name: {"encoder": "slow.py:PCA"} for name in "ab"}
    studies = {"gaussians": study("gaussians", a={}, b={})}
    set_up(tmp_path, closed_url, studies, methods=methods, seeds=[0])
    fits = [f"results/studies/gaussians/{name}/embeddings.safetensors" for name in "ab"]
    plans = [
        snakemake(tmp_path, *fits, "--verbose", "--forceall", *limit).count("Ready jobs:")
        for limit in ([], ["--max-jobs-per-timespan", "99/1s"])
    ]
    assert 3 <= plans[0] <= 4 < plans[1]
