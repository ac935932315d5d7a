"""The standard errors that a limited number of test rows leaves in a score."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def hits(actual: pd.Series, predictions: Sequence[pd.Series]) -> np.ndarray:
    """For each row, the share of the runs that get it right."""
    truth = actual.astype(str).to_numpy()
    return np.mean([one.astype(str).to_numpy() == truth for one in predictions], axis=0)


def balanced_accuracy_error(scores: np.ndarray, classes: pd.Series) -> float:
    """Of the mean over the classes of each class's mean score, such as `hits`."""
    errors = pd.Series(scores).groupby(classes.astype(str).to_numpy()).sem(ddof=0)
    return float(np.linalg.norm(errors) / len(errors))


def distance_error(rows: int) -> float:
    """A column's distance is a difference of two shares, whose error is largest at a half."""
    return (0.5 / rows) ** 0.5
