"""Local jobs as forks of one process that has imported the libraries, which saves seconds a job.

Snakemake starts a script as ever, but the shell hands it to `client`, which waits while a fork of
`server` runs it. Neither imports fairrep, so each job reads the project's code afresh.
"""

import atexit
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
# Libraries read these as they load, so only jobs of one thread can share them.
THREAD_LIMITS = [
    *(f"{name}_NUM_THREADS" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
]
LIBRARIES = [
    *("numpy", "pandas", "scipy.optimize", "scipy.stats", "lightgbm", "torch", "seaborn"),
    *(f"sklearn.{name}" for name in ("cluster", "ensemble", "linear_model", "neighbors")),
    "snakemake.iocontainers",
    "snakemake.logging",
]


def start_server(libraries: list[str] = LIBRARIES) -> str:
    """Start a server that ends with this process. Returns the bash that sends scripts to it."""
    folder = tempfile.mkdtemp(prefix="fairrep-")  # only its owner can enter it
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    address = f"{folder}/jobs"
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:  # the path is too long, or its file system has no sockets
            return ""
        listener.listen()
        lifeline, _ = os.pipe()  # the other end closes when this process ends, however it does
        files = [listener.fileno(), lifeline]
        server = subprocess.Popen(
            [sys.executable, "-P", HERE / "server.py", *map(str, files), *libraries],
            pass_fds=files,
            env=os.environ | dict.fromkeys(THREAD_LIMITS, "1"),
        )
    os.close(lifeline)
    atexit.register(server.wait)
    atexit.register(server.terminate)
    python = shlex.quote(sys.executable)
    client = shlex.join([sys.executable, "-IS", str(HERE / "client.py"), address])
    is_job = "$# == 1 && $1 == */.snakemake/scripts/*.py && $OMP_NUM_THREADS == 1"
    return (
        f'function {python} {{ if [[ {is_job} ]]; then exec {client} "$1"; fi; '
        f'command {python} "$@"; }}; '
    )
