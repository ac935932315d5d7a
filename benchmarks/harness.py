"""What the benchmarks share: timing, the real data, and how a comparison is published."""

import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from fairrep.core.files import write_text
from fairrep.studies.data.download import Source, download_all
from fairrep.studies.data.public import adult

ROOT = Path(__file__).parents[1]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
PAGE = ROOT / "docs/benchmarks.md"
SCRATCH = tempfile.TemporaryDirectory()


def folder_of(source: str) -> Path:
    entries = yaml.safe_load((ROOT / CONFIG["sources"]).read_text())[source]
    mirrors = [ROOT / mirror for mirror in CONFIG["mirrors"]]
    download_all([Source(**entry) for entry in entries], SCRATCH.name, mirrors, note=None)
    return Path(SCRATCH.name)


class Rows(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    s: np.ndarray

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(*(part[rows] for part in self))


def adult_rows() -> tuple[Rows, Rows]:
    """The pipeline's training and test rows, with plain class codes as the peers take them."""
    parts = adult(folder_of("adult"), [0])[-1].parts.values()
    train, test = (Rows(rows.x, rows.y.for_fit(), rows.s.for_fit()) for rows in parts)
    return train, test


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median time in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """A fork server's child starts small, so its peak memory is this work's own."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(work, arguments)


def report(work: str, ours: float, peer: str, theirs: float, check: str) -> None:
    ratio = f"{theirs / ours:,.{0 if theirs > 20 * ours else 1}f}×"
    publish("| Work | Peer |", [work, peer], [_seconds(ours), _seconds(theirs), ratio, check])


def report_alone(work: str, seconds: float, check: str) -> None:
    publish("| Work | Time |", [work], [_seconds(seconds), check])


def _seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"


def publish(header: str, keys: list[str], cells: list[str]) -> None:
    """Print the row, and put it in the docs' table under `header`, in place of its last value."""
    key, row = f"| {' | '.join(keys)} |", f"| {' | '.join(keys + cells)} |"
    print(row, flush=True)
    lines = [*PAGE.read_text(encoding="utf-8").splitlines(), ""]
    start = next(number for number, line in enumerate(lines) if line.startswith(header))
    end = lines.index("", start)
    old = [number for number in range(start, end) if lines[number].startswith(key)]
    lines[slice(old[0], old[0] + 1) if old else slice(end, end)] = [row]
    write_text(PAGE, "\n".join(lines))
