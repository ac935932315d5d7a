"""A job's warnings and errors belong in its log file."""

import sys
from pathlib import Path

from fairrep.files import PathLike


def log_to(path: PathLike) -> None:
    sys.stderr = Path(path).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
