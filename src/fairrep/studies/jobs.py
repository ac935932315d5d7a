"""What every workflow script does first."""

import faulthandler
import gc
import sys
from pathlib import Path
from typing import Any


def start_job(job: Any) -> None:
    """Send warnings and errors to the job's log."""
    sys.stderr = Path(job.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    faulthandler.enable()  # a crash in compiled code names its line too
    gc.freeze()  # walking torch's imported objects again would cost each job half a second
