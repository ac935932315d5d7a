"""Independent fits side by side, each on one thread.

That is faster than giving each all cores, does not stall on a busy machine, and makes results
independent of the number of cores.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 8  # each holds its own copy of the training rows


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` must release the interpreter's lock, as NumPy and LightGBM do."""

    def alone(item: Item) -> Result:
        with _pools().limit(limits=1, user_api="openmp"):  # OpenMP's limit is per thread
            return work(item)

    with _pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(_threads()) as pool:
        return list(pool.map(alone, items))


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def _threads() -> int:
    """Snakemake and clusters say in OMP_NUM_THREADS what a job may use."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(MOST_THREADS, int(allowed) if allowed.isdigit() else os.cpu_count() or 1))
