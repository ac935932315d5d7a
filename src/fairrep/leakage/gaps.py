"""The largest difference between two groups in how often an answer is given, with its limits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from fairrep.leakage.bounds import RISK
from fairrep.leakage.groups import Groups


@dataclass(frozen=True)
class Gap:
    value: float
    lower: float
    upper: float
    least_rows: int  # of the groups that are not waived
    rarest: str
    waived: list[str]

    def scores(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_lower": self.lower, f"{name}_upper": self.upper}


def gap_of(answers: np.ndarray, divisions: Sequence[Groups], waive_under: int = 0) -> Gap:
    """A waiver excuses a small group from the upper limit, but not from the lower one."""
    values, errors, excused, sizes = [], [], [], dict[str, int]()
    for groups in divisions:
        counts = np.zeros((len(groups.cell_classes), answers.max() + 1))
        np.add.at(counts, (groups.cells, answers), 1)
        rows = counts.sum(1)
        shares = counts / np.maximum(rows, 1)[:, None]
        variances = _largest_variances(groups, rows)
        first, second = np.triu_indices(len(rows), 1)
        values.append(np.abs(shares[first] - shares[second]).max(1))
        errors.append(np.sqrt(variances[first] + variances[second]))
        excused.append(np.minimum(rows[first], rows[second]) < waive_under)
        sizes |= {groups.cell_name(cell): int(count) for cell, count in enumerate(rows)}
    gaps, error, judged = np.concatenate(values), np.concatenate(errors), ~np.concatenate(excused)
    lower = np.max(gaps + ndtri(RISK / (len(gaps) * max(answers.max() + 1, 2))) * error, initial=0)
    upper = np.max((gaps - ndtri(RISK) * error)[judged]) if judged.any() else 1.0
    kept = {name: count for name, count in sizes.items() if count >= waive_under}
    rarest = min(kept or sizes, key=sizes.__getitem__)
    value = np.max(gaps[judged] if judged.any() else gaps, initial=0)
    waived = [name for name in sizes if name not in kept]
    return Gap(float(value), float(lower), float(min(upper, 1)), sizes[rarest], rarest, waived)


def _largest_variances(groups: Groups, rows: np.ndarray) -> np.ndarray:
    """Of each cell's share. The rows of one person count as copies of one row."""
    squares = rows
    if groups.people is not None:
        pairs, own = np.unique([groups.cells, groups.people], axis=1, return_counts=True)
        squares = np.bincount(pairs[0], own**2.0, len(rows))
    return np.where(rows > 0, squares / (4 * np.maximum(rows, 1) ** 2), np.inf)
