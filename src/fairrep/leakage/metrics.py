"""Scores of predictions against class codes. In NumPy: a sweep calls these thousands of times."""

import numpy as np


def accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(labels == predicted))


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray) -> float:
    """Mean recall over the classes that occur."""
    counts = np.bincount(labels)
    hits = np.bincount(labels, weights=labels == predicted)
    return float(np.mean(hits[counts > 0] / counts[counts > 0]))


def majority_rate(labels: np.ndarray) -> float:
    return float(np.bincount(labels).max() / len(labels))


def class_aucs(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each class's AUC against the rest, from (n, classes) scores; NaN where there is none."""
    present, areas = np.unique(labels), np.full(scores.shape[1], np.nan)
    for label in () if len(present) < 2 else present[1:] if len(areas) == 2 else present:
        positives, negatives = (
            np.sort(scores[(labels == label) == side, label]) for side in (1, 0)
        )
        below = np.searchsorted(negatives, positives) + np.searchsorted(
            negatives, positives, side="right"
        )
        areas[label] = below.mean() / (2 * len(negatives))
    return areas


def macro_auc(labels: np.ndarray, scores: np.ndarray) -> float:
    areas = class_aucs(labels, scores)
    return float("nan") if np.isnan(areas).all() else float(np.nanmean(areas))


def r_squared(values: np.ndarray, predicted: np.ndarray) -> float:
    spread = np.var(values)
    return float(1 - np.mean((values - predicted) ** 2) / spread) if spread else float("nan")


def parity_gap(predicted: np.ndarray, groups: np.ndarray) -> float:
    """The largest difference between two groups in how often one class is predicted."""
    counts = np.zeros((groups.max() + 1, predicted.max() + 1))
    np.add.at(counts, (groups, predicted), 1)
    counts = counts[counts.any(1)]
    return float(np.ptp(counts / counts.sum(1, keepdims=True), axis=0).max())
