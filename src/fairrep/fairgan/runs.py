"""What is asked of a training: the runs that go side by side, and the schedule they share."""

from dataclasses import dataclass

import pandas as pd

from fairrep.messages import unknown


@dataclass(frozen=True)
class Run:
    seed: int = 0
    gamma: float = 1.0  # the weight of classification
    delta: float = 0.0  # the weight of fairness


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    moments: float = 1.0
    batch_size: int = 256


def require_columns(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table:
            raise ValueError(unknown("column", name, table.columns))
