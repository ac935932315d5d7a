"""Estimates from the runs of the SARL studies. Within a study, their errors are paired."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairrep.studies.claims.evidence import Evidence, NotRunError
from fairrep.studies.claims.intervals import (
    DRAWS,
    Estimate,
    largest,
    paired_errors,
    smallest,
    stream,
)
from fairrep.studies.results import sound
from fairrep.studies.row_errors import SUFFIX, read_blocks

TARGET, ADVERSARY = "target_accuracy", "adversary_accuracy"
FRONT_STEPS, FRONT_DRAWS = 25, 2000


def scored(e: Evidence, study: str, method: str) -> pd.DataFrame:
    """Collapsed runs count here: the claims are about what each method does at each λ."""
    runs = e.points[(e.points["dataset"] == study) & (e.points["method"] == method)]
    if runs.empty or TARGET not in runs or runs[TARGET].isna().all():
        raise NotRunError
    return runs.dropna(subset=TARGET)


def chosen(e: Evidence, study: str, method: str) -> pd.DataFrame:
    """Each seed's run at the setting that validation rows chose."""
    runs = sound(scored(e, study, method))
    return runs[runs["selected"].astype(bool)]


def estimate(runs: pd.DataFrame, metric: str = TARGET, *, rows: bool = True) -> Estimate:
    """The mean of one point over its seeds. `rows=False` holds the test rows fixed."""
    if runs.empty:
        raise NotRunError
    study, values = runs["dataset"].iloc[0], runs.sort_values("seed")[metric].to_numpy(float)
    draws = values.mean() + paired_errors(f"{study} seeds", values)
    if rows:
        blocks = np.mean([read_blocks(cell) for cell in runs[metric + SUFFIX]], axis=0)
        draws += paired_errors(f"{study} rows", blocks)
    return Estimate(float(values.mean()), draws)


def spread(runs: pd.DataFrame) -> Estimate:
    """The sd of the target accuracy over seeds, pooled over the points."""
    seeds = runs["seed"].nunique()
    if seeds < 2:
        raise NotRunError
    sd = float(np.sqrt(runs.groupby(["setting", "penalty"])[TARGET].var().mean()))
    # The points share their seeds, so more points are not counted as more evidence.
    chi = stream(f"{runs['method'].iloc[0]} spread").chisquare(seeds - 1, DRAWS)
    return Estimate(sd, sd * np.sqrt((seeds - 1) / chi))


def lead(first: pd.DataFrame, second: pd.DataFrame) -> Estimate | None:
    """The mean gain in target accuracy at equal leakage; None if no leakage is reached by both.

    A front is the line through a sweep's points, and is never extended beyond them.
    """
    fronts = [_front(first), _front(second)]
    low = max(leaks[0].min() for leaks, _ in fronts)
    high = min(leaks[0].max() for leaks, _ in fronts)
    if low > high:
        return None
    grid = np.linspace(low, high, FRONT_STEPS)
    ours, theirs = (_mean_height(grid, *front) for front in fronts)
    gains = ours - theirs
    return Estimate(float(gains[0]), np.resize(gains[1:], DRAWS))


def lead_with_less_leakage(first: pd.DataFrame, second: pd.DataFrame) -> Estimate | None:
    """The gain of the first's leakiest point over all of the second's, if they all leak more."""
    ours, theirs = (
        [(estimate(point, ADVERSARY), estimate(point)) for point in _points(runs)]
        for runs in (first, second)
    )
    leak, accuracy = max(ours, key=lambda point: point[0].value)
    if (smallest(other for other, _ in theirs) - leak).low <= 0:
        return None
    return accuracy - largest(other for _, other in theirs)


def _points(runs: pd.DataFrame) -> list[pd.DataFrame]:
    if runs.empty:
        raise NotRunError
    return [point for _, point in runs.groupby(["setting", "penalty"])]


def _front(runs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The points' leakage and accuracy: a row of measured values, then a row for each draw."""
    points = _points(runs)
    leaks, accuracies = (
        _stacked([estimate(point, metric) for point in points]) for metric in (ADVERSARY, TARGET)
    )
    return leaks, accuracies


def _stacked(estimates: Sequence[Estimate]) -> np.ndarray:
    return np.column_stack([np.append(one.value, one.draws[:FRONT_DRAWS]) for one in estimates])


def _mean_height(grid: np.ndarray, leaks: np.ndarray, accuracies: np.ndarray) -> np.ndarray:
    order = np.lexsort([accuracies, leaks])
    lines = (np.take_along_axis(values, order, axis=1) for values in (leaks, accuracies))
    return np.array([np.interp(grid, x, y).mean() for x, y in zip(*lines, strict=True)])
