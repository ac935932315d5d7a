"""The result files of the FairGAN jobs, read back."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from fairrep.core.files import PathLike


def read_runs(files: Iterable[PathLike], **options: Any) -> dict[str, pd.DataFrame]:
    """The `RUN/*.csv` files, joined into a table per run. `options` go to `read_csv`."""
    tables: dict[str, list[pd.DataFrame]] = {}
    for file in map(Path, files):
        tables.setdefault(file.parent.name, []).append(pd.read_csv(file, **options))
    return {run: pd.concat(parts, ignore_index=True) for run, parts in tables.items()}
