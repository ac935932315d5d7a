"""What a claim is, and the results that its rule may read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from fairrep.studies.claims.findings import Finding
from fairrep.studies.claims.intervals import Estimate, measured
from fairrep.studies.results import SUMMARY, sound

ACCURACIES = ["target_accuracy", "adversary_accuracy"]

Test = tuple[bool, str]  # whether the claim holds, and the evidence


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

    @cached_property
    def _means(self) -> dict[tuple[str, str, str], float]:
        return self.selected.set_index(["dataset", "method", "metric"])["mean"].dropna().to_dict()

    def value(self, study: str, method: str, metric: str = "target_accuracy") -> float:
        if (study, method, metric) not in self._means:
            raise NotRunError
        return self._means[study, method, metric]

    def runs(self, study: str, method: str) -> pd.DataFrame:
        runs = self.points[(self.points["dataset"] == study) & (self.points["method"] == method)]
        if sound(runs).empty:
            raise NotRunError
        return runs

    def sweep(self, study: str, method: str, summary: str = "mean") -> pd.DataFrame:
        """Accuracies by penalty. Collapsed runs count, as the claims include λ = 1."""
        runs = self.runs(study, method).dropna(subset=ACCURACIES)
        return runs.groupby("penalty")[ACCURACIES].agg(summary)

    def lead(self, study: str, first: str, second: str) -> float:
        """The mean gain in target accuracy at equal leakage, over the leakage that both reach."""
        fronts = [self._front(study, one) for one in (first, second)]
        low = max(front["adversary_accuracy"].min() for front in fronts)
        high = max(front["adversary_accuracy"].max() for front in fronts)
        grid = np.linspace(low, high, 50)
        ours, theirs = (
            np.interp(grid, front["adversary_accuracy"], front["target_accuracy"].cummax())
            for front in fronts
        )
        return float(np.mean(ours - theirs))

    def _front(self, study: str, method: str) -> pd.DataFrame:
        runs = self.runs(study, method).dropna(subset=ACCURACIES)
        if method == "ssgd":  # at λ = 1 its loss has no target left, while SARL takes the limit
            runs = runs[runs["penalty"] < 1]
        means = runs.groupby(["setting", "penalty"])[ACCURACIES].mean()
        return means.sort_values("adversary_accuracy")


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
    test: Callable[[Evidence], Finding | Test] | None = None
    stand_in: bool = False
    arm: str = ""  # the data and settings that the verdict rests on
    # The same rule on another arm, by its name: shown beside the verdict, and never counted.
    beside: tuple[str, Callable[[Evidence], Finding]] | None = None


def in_points(values: Iterable[tuple[str, float]], sign: str = "+") -> str:
    return "; ".join(f"{name} {100 * value:{sign}z.1f}" for name, value in values)


def hold_for_all(values: dict[str, float], holds: Callable[[float], bool], sign: str = "+") -> Test:
    return all(map(holds, values.values())), in_points(values.items(), sign)
