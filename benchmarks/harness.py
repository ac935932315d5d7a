"""What the benchmarks share: timing, the real data, and how a comparison is printed."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from fairrep.data.download import Source, download_all

ROOT = Path(__file__).parents[1]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
SCRATCH = tempfile.TemporaryDirectory()


def folder_of(source: str) -> Path:
    entries = yaml.safe_load((ROOT / CONFIG["sources"]).read_text())[source]
    mirrors = [ROOT / mirror for mirror in CONFIG["mirrors"]]
    download_all([Source(**entry) for entry in entries], SCRATCH.name, mirrors, note=None)
    return Path(SCRATCH.name)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def report(work: str, ours: float, peer: str, theirs: float, check: str) -> None:
    cells = [work, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{theirs / ours:.1f}×", check]
    print(f"| {' | '.join(cells)} |", flush=True)
