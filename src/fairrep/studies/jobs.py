"""What every workflow script does first."""

import atexit
import gc
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

COST_MARK = "cost: "


def start_job(job: Any) -> None:
    """Send warnings and errors to the job's log, and end that with its time and memory."""
    sys.stderr = Path(job.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    gc.freeze()  # walking torch's imported objects again would cost each job half a second
    started = time.monotonic() - time.process_time()  # the imports came before this call

    @atexit.register
    def note_cost() -> None:
        cost = {"rule": job.rule, "seconds": round(time.monotonic() - started, 1)}
        print(COST_MARK + json.dumps(cost | {"megabytes": peak_megabytes()}), file=sys.stderr)


def peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)
