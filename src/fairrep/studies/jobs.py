"""What every workflow script does first."""

import atexit
import faulthandler
import gc
import resource
import sys
import time
from pathlib import Path
from typing import Any

from fairrep.core.files import write_text


def start_job(job: Any) -> None:
    """Send warnings and errors to the job's log, and its time and memory to logs/costs."""
    sys.stderr = Path(job.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    faulthandler.enable()  # a crash in compiled code names its line too
    gc.freeze()  # walking torch's imported objects again would cost each job half a second
    if job.output:
        costs = Path("logs/costs", "/".join([job.rule, *job.wildcards]) + ".tsv").absolute()
        atexit.register(_write_costs, costs, time.monotonic() - time.process_time())


def _write_costs(path: Path, started: float) -> None:
    """Under the names of Snakemake's `benchmark:`, which cannot see a forked job."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    row = f"{time.monotonic() - started:.2f}\t{megabytes:.0f}\t{time.process_time():.2f}"
    write_text(path, f"s\tmax_rss\tcpu_time\n{row}\n")
