"""How fits grow with the rows, and how long the command line takes."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import SCRATCH, folder_of, in_new_process, peak_megabytes, report_alone, timed
from solver import fit, synthetic

from fairrep.studies.data.public import read_adult


def _measured_fit(count: int, kernel: str) -> tuple[float, int]:
    rows = synthetic(count, 100)
    before = peak_megabytes()
    seconds, _ = timed(partial(fit, rows, kernel=kernel), repeats=3 if kernel == "linear" else 1)
    return seconds, peak_megabytes() - before


def scale() -> None:
    for kernel in ("linear", "rbf"):
        (tenth, _), (seconds, megabytes) = (
            in_new_process(_measured_fit, count, kernel) for count in (100_000, 1_000_000)
        )
        check = f"{megabytes} MB beyond the data; {seconds / tenth:.1f}× a tenth of the rows"
        report_alone(f"SARL, {kernel}, 1,000,000 × 100, defaults", seconds, check)


def commands() -> None:
    folder = folder_of("adult")
    table = read_adult(folder / "adult.data")
    table.to_csv(folder / "adult.csv", index=False)
    large = table.take(np.random.default_rng(0).integers(len(table), size=1_000_000))
    large.to_csv(folder / "large.csv", index=False)
    # Each copy gets numbers of its own, or `fit` would take it for the same person.
    tenfold = pd.concat([table] * 10, ignore_index=True)
    tenfold["fnlwgt"] += np.random.default_rng(0).integers(100_000, size=len(tenfold))
    tenfold.to_csv(folder / "tenfold.csv", index=False)
    roles = "--target income --sensitive sex"
    sarl = "--method linear-sarl --max-auc 0.7"
    moved = "--source-target race --level realism --out moved.csv"
    for work, arguments in {
        "`fairrep --help`": "--help",
        "`fairrep fit`, Adult's 30,162 rows": f"fit adult.csv {roles} --out encoder",
        "`fairrep fit`, ten times the rows": f"fit tenfold.csv {roles} --out other",
        "`fairrep fit --method linear-sarl`, Adult": f"fit adult.csv {roles} --out sarl {sarl}",
        "`fairrep transform`, Adult": "transform encoder adult.csv --out z.csv",
        "`fairrep transform`, 1,000,000 rows": "transform encoder large.csv --out large-z.csv",
        "`fairrep audit`, Adult": f"audit adult.csv {roles}",
        "`fairrep repair`, Adult": "repair adult.csv --sensitive sex --drop income --out r.csv",
        "`fairrep synthesize`, Adult": f"synthesize adult.csv {roles} --out fair.csv",
        "`fairrep reprogram`, Adult": f"reprogram adult.csv adult.csv {roles} {moved}",
    }.items():
        command = [Path(sys.executable).with_name("fairrep"), *arguments.split()]
        command += ["--force"] if "--out" in command else []
        run = partial(subprocess.run, command, cwd=SCRATCH.name, check=True, capture_output=True)
        alone = timed(run)[0]
        with _every_core_busy():
            report_alone(work, alone, f"{timed(run)[0] / alone:.1f}× that with every core busy")


@contextmanager
def _every_core_busy() -> Iterator[None]:
    command = [sys.executable, "-c", "while True: pass"]
    loops = [subprocess.Popen(command) for _ in range(os.cpu_count() or 1)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
