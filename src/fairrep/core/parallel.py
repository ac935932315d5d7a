"""Independent fits side by side, each on one thread.

That is faster than giving each all cores, does not stall on a busy machine, and makes results
independent of the number of cores.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import lru_cache

from threadpoolctl import ThreadpoolController

MOST_THREADS = 8  # each holds its own copy of the training rows

_thread = threading.local()


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """`work` must release the interpreter's lock, as NumPy and LightGBM do.

    A call from within `work` takes its items in turn, as the cores are already shared out.
    """
    if getattr(_thread, "working", False):
        return [work(item) for item in items]
    pools = _pools(len(sys.modules))
    context = copy_context()  # holds the caller's np.errstate

    def alone(item: Item) -> Result:
        _thread.working = True
        with pools.limit(limits=1, user_api="openmp"):  # OpenMP's limit is per thread
            return context.copy().run(work, item)

    with pools.limit(limits=1, user_api="blas"), ThreadPoolExecutor(_threads()) as pool:
        return list(pool.map(alone, items))


@lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """Looked for again after any import, which may have loaded another BLAS."""
    return ThreadpoolController()


def _threads() -> int:
    """Snakemake says in OMP_NUM_THREADS what a job may use, and clusters by its affinity."""
    cores = os.process_cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(MOST_THREADS, cores, int(allowed) if allowed.isdigit() else MOST_THREADS))
