"""Reprogramming with our additions: each level tuned on one seed, then run on all."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fairrep.leakage.verdict import status_of
from fairrep.studies.fairgan.scenario import ACCURACY, Scenario
from fairrep.synthesis.scores import Scores
from fairrep.synthesis.tuning import (
    Settings,
    Trained,
    best_run,
    sweep_reprogramming,
    train_level,
    verdict_on,
)


def run_our_levels(
    scenario: Scenario, other_protected: Sequence[str], settings: Settings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All scores, sweeps included, and the first seed's histograms."""
    scores, shares = [], []
    for level in ("classifier-only", "realism", "fair"):
        swept, validation, test = _sweep(scenario, level, settings)
        accuracies = [found[ACCURACY] for found in validation]
        best = swept[
            best_run(accuracies, validation.__getitem__, settings["limits"].get(level, {}))
        ]
        trained = [best]  # the first seed's
        if runs := [replace(best.run, seed=seed) for seed in scenario.seeds[1:]]:
            trained += train_level(
                scenario.source, scenario.target, level, settings, best.rate, runs
            )
        reported, histograms = scenario.report(level, trained)
        scores += validation + test + reported
        shares.append(histograms)
    for protected in other_protected:
        other = replace(scenario, target=replace(scenario.target, protected=protected))
        _, validation, test = _sweep(other, "fair", settings)
        scores += validation + test
    for found in scores:
        found["status"] = status_of(verdict_on(found, settings["limits"].get(found["method"], {})))
    return pd.DataFrame(scores), pd.concat(shares)


def _sweep(
    scenario: Scenario, level: str, settings: Settings
) -> tuple[list[Trained], list[Scores], list[Scores]]:
    """The runs, and their scores on validation and on test rows."""
    seed = scenario.seeds[0]
    swept = sweep_reprogramming(scenario.source, scenario.target, level, settings, seed)
    validation, test = (
        [scenario.score(level, one, part, attacked=level == "fair") for one in swept]
        for part in ("validation", "test")
    )
    return swept, validation, test
