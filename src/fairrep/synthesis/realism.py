"""How like the real rows generated ones are, measured on decoded tables."""

import numpy as np
import pandas as pd

from fairrep.core.labels import Attribute
from fairrep.leakage.attackers import Attack, run_attacks
from fairrep.leakage.groups import Groups
from fairrep.synthesis.codec import Codec

DETECTION_ROWS = 1500  # of each kind
DETECTORS = ("logistic", "mlp", "trees")
HISTOGRAM_BINS = 12


def column_distances(real: pd.DataFrame, generated: pd.DataFrame, codec: Codec) -> dict[str, float]:
    """Kolmogorov–Smirnov for numbers, with missing as the lowest; total variation for the rest."""
    distances = {}
    for name in codec.names:
        codes, _ = pd.factorize(pd.concat([real[name], generated[name]]), sort=True)
        first, second = (
            np.bincount(part + 1, minlength=codes.max() + 2) / len(part)
            for part in np.split(codes, [len(real)])
        )
        if codec.columns[name].numeric:
            distances[name] = float(np.abs(np.cumsum(first - second)).max())
        else:
            distances[name] = float(np.abs(first - second).sum() / 2)
    return distances


def worst_column(real: pd.DataFrame, generated: pd.DataFrame, codec: Codec) -> dict[str, float]:
    return {"worst_column_distance": max(column_distances(real, generated, codec).values())}


def measure_realism(
    real: pd.DataFrame, generated: pd.DataFrame, codec: Codec, seed: int = 0
) -> dict[str, float]:
    distances = column_distances(real, generated, codec)
    matrices = codec.encode(real), codec.encode(generated)
    return {
        "worst_column_distance": max(distances.values()),
        "correlation_difference": _correlation_difference(*matrices),
        "detection_auc": _detection_auc(*matrices, seed),
        **{f"distance_{name}": value for name, value in distances.items()},
    }


def input_distance(inputs: pd.DataFrame, generated: pd.DataFrame, codec: Codec) -> float:
    """Gower's distance of each row from its input: the gap in rank, or 1 for another category."""
    difference = np.abs(codec.encode(inputs) - codec.encode(generated))
    return float(difference.sum(1).mean() / (2 * len(codec.names)))


def histograms(table: pd.DataFrame, codec: Codec) -> pd.DataFrame:
    """The share of rows in each category, or in bins that follow the training rows' quantiles."""
    records = []
    for name in codec.names:
        column = codec.columns[name]
        starts = np.arange(len(column.values))
        if column.numeric:
            starts = np.unique(((column.edges[:-1] + 1) * HISTOGRAM_BINS / 2).astype(int), True)[1]
            starts = np.union1d(starts, [column.values.first_valid_index()])  # apart from gaps
        bins = np.searchsorted(starts, column.positions(table[name]), side="right")
        shares = np.bincount(bins, minlength=len(starts) + 1)[1:] / len(table)
        for value, share in zip(column.values.iloc[starts], shares, strict=True):
            label = (
                "missing" if pd.isna(value) else f"≥ {value:g}" if column.numeric else str(value)
            )
            records.append({"column": name, "bin": label, "share": share})
    return pd.DataFrame(records)


def _correlation_difference(real: np.ndarray, generated: np.ndarray) -> float:
    """The mean absolute difference over all pairs of encoded columns that vary in the real rows."""
    varies = np.ptp(real, axis=0) > 0
    if varies.sum() < 2:
        return float("nan")
    with np.errstate(invalid="ignore", divide="ignore"):
        first, second = (np.nan_to_num(np.corrcoef(one[:, varies].T)) for one in (real, generated))
    return float(np.abs(first - second)[np.triu_indices(len(first), 1)].mean())


def _detection_auc(real: np.ndarray, generated: np.ndarray, seed: int) -> float:
    # Other row numbers on each side: a row beside its own near copy would mislead the folds.
    rows = np.random.default_rng(seed).permutation(min(len(real), len(generated)))
    count = min(DETECTION_ROWS, len(rows) // 2)
    both = np.vstack([real[rows[:count]], generated[rows[-count:]]])
    kinds = Attribute("generated", np.arange(2 * count) // count, 2)
    return run_attacks([Attack(both, Groups.of(kinds), seed=seed, attackers=DETECTORS)])[0].score
