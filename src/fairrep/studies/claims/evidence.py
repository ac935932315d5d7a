"""What a claim is, and the results that its rule may read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from fairrep.studies.claims.findings import Finding
from fairrep.studies.claims.intervals import Estimate, measured
from fairrep.studies.results import SUMMARY


class NotRunError(Exception):
    """A result that a claim needs is missing."""


@dataclass
class Evidence:
    points: pd.DataFrame  # every test point of the SARL studies
    selected: pd.DataFrame  # the long tables of selected points, FairGAN's too
    sweeps: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=SUMMARY))  # FairGAN's

    def estimate(self, study: str, method: str, metric: str = "target_accuracy") -> Estimate:
        """Of the selected point, from the long tables."""
        table = self.selected
        return estimate_in(table[(table["dataset"] == study) & (table["method"] == method)], metric)


def estimate_in(point: pd.DataFrame, metric: str) -> Estimate:
    """From one point's rows of a long table. `METRIC_se` is the standard error over test rows."""
    rows = point.dropna(subset="mean").set_index("metric")
    if not {metric, f"{metric}_se"} <= set(rows.index):
        raise NotRunError
    row = rows.loc[metric]
    name = " ".join(map(str, [metric, *row]))
    return measured(name, row["mean"], row["sd"], row["seeds"], rows.loc[f"{metric}_se", "mean"])


@dataclass(frozen=True)
class Claim:
    text: str  # the paper's statement, in our words
    rule: str
    test: Callable[[Evidence], Finding] | None = None
    stand_in: bool = False
    arm: str = ""  # the data and settings that the verdict rests on
    # The same rule on another arm, by its name: shown beside the verdict, and never counted.
    beside: tuple[str, Callable[[Evidence], Finding]] | None = None
