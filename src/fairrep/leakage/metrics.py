"""Scores of predictions against class codes. In NumPy: a sweep calls these thousands of times."""

from collections.abc import Iterable, Sequence

import numpy as np

from fairrep.core.labels import Attribute, Labels

SMALL_GROUP = 20  # rows; beside much larger groups, its noise would drown their figures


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


def highest(values: Iterable[float]) -> float:
    """Leaving out NaN, unless there is nothing else."""
    return float(np.fmax.reduce([np.nan, *values]))


def target_scores(
    predictions: Sequence[tuple[Attribute, np.ndarray]], sensitive: Sequence[Attribute]
) -> dict[str, float]:
    """Of each target's probabilities or values: means over the targets, and the widest gap."""
    found: dict[str, list[float]] = {"accuracy": [], "balanced_accuracy": [], "auc": [], "r2": []}
    gaps = []
    for target, output in predictions:
        if not target.classes:
            found["r2"].append(r_squared(target.values, output[:, 0]))
            continue
        predicted = output.argmax(1)
        found["accuracy"].append(accuracy(target.values, predicted))
        found["balanced_accuracy"].append(balanced_accuracy(target.values, predicted))
        found["auc"].append(macro_auc(target.values, output))
        for s in sensitive:
            counts = np.bincount(s.values, minlength=2)
            rows = (counts >= min(SMALL_GROUP, np.sort(counts)[-2] / 2))[s.values]
            gaps.append(parity_gap(predicted[rows], s.values[rows]))
    means = {f"target_{name}": float(np.mean(one or [np.nan])) for name, one in found.items()}
    return means | {"parity_gap": highest(gaps)}


def explained_share(targets: Labels, predictions: np.ndarray) -> float:
    """R², averaged over the targets. For classes that is Brier's skill."""
    shares = []
    for target, output in targets.divide(predictions):
        truth = target.as_columns()
        shares.append(
            1 - np.square(truth - output).sum() / (len(truth) * truth.var(0).sum() + 1e-12)
        )
    return float(np.mean(shares))


def error_rates(target: Attribute, output: np.ndarray) -> dict[str, float]:
    """Of two classes the second is the positive one. A quantity's errors are in its own units."""
    if not target.classes:
        misses = target.spread * (output[:, 0] - target.values)
        return {
            "mean_error": float(misses.mean()),
            "mean_absolute_error": float(abs(misses).mean()),
        }
    predicted = output.argmax(1)
    rates = {"error_rate": 1 - accuracy(target.values, predicted)}
    if target.classes == 2:
        rates["positive_rate"] = float(predicted.mean())
        for truth, name in enumerate(["false_positive_rate", "false_negative_rate"]):
            answers = predicted[target.values == truth]
            rates[name] = float(np.mean(answers != truth)) if len(answers) else float("nan")
    return rates
