"""What attackers found on one division of the rows, beside what they would find by chance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairrep.leakage import noise
from fairrep.leakage.bounds import RISK
from fairrep.leakage.groups import Groups
from fairrep.leakage.metrics import SMALL_GROUP, class_aucs
from fairrep.leakage.verdict import limits_table

NAN = float("nan")


def group_aucs(groups: Groups, scores: np.ndarray, folds: np.ndarray | None = None) -> np.ndarray:
    """Per group, from (rows, classes) scores; NaN where there is none.

    Only rows of one fold are compared, as different models' scores are on different scales.
    """
    blocks = (
        groups.given.values if folds is None else groups.given.values * (folds.max() + 1) + folds
    )
    wins, pairs = np.zeros((2, groups.given.classes, groups.s.classes))
    order = np.argsort(blocks, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
        labels, stratum = groups.s.values[rows], groups.given.values[rows[0]]
        aucs = class_aucs(labels, scores[rows])
        if len(aucs) == 2:
            aucs[0] = aucs[1]
        counts = np.bincount(labels, minlength=len(aucs))
        pairs[stratum] += counts * (len(rows) - counts)
        wins[stratum] += counts * (len(rows) - counts) * np.nan_to_num(aucs)
    with np.errstate(invalid="ignore"):
        return (wins / pairs)[groups.cell_strata, groups.cell_classes][groups.judged]


@dataclass(frozen=True)
class Leak:
    groups: Groups
    aucs: dict[str, np.ndarray]  # per attacker and group
    balanced_accuracy: float = NAN  # the best attacker's

    @cached_property
    def by_group(self) -> np.ndarray:
        """The AUC of each group's own strongest attacker."""
        return np.fmax.reduce(list(self.aucs.values()))

    @cached_property
    def errors(self) -> np.ndarray:
        return noise.standard_errors(self.groups)

    @cached_property
    def scored(self) -> np.ndarray:
        """All groups but those so small beside the others that their noise would drown a leak."""
        sizes = np.where(np.isnan(self.by_group), 0, self.groups.sizes)
        return (sizes > 0) & (sizes >= min(SMALL_GROUP, sizes.max(initial=0) / 2))

    @property
    def scores(self) -> dict[str, float]:
        """Per attacker, the mean AUC over the scored groups."""
        return {
            name: float(aucs[self.scored].mean()) if self.scored.any() else NAN
            for name, aucs in self.aucs.items()
        }

    @property
    def attacker(self) -> str:
        scores = self.scores
        return max(scores, key=scores.__getitem__)

    @property
    def score(self) -> float:
        return self.scores[self.attacker]

    @property
    def null(self) -> float:
        return noise.null_of_mean(self.errors[self.scored])

    def worst(self, family: int = 0) -> int | None:
        """The most exposed group. A small one counts only if it stands out from its own noise."""
        counted = self.scored | (self.lower(family) > 0.5)
        return int(np.where(counted, self.by_group, -1).argmax()) if counted.any() else None

    @property
    def worst_group_auc(self) -> float:
        worst = self.worst()
        return NAN if worst is None else float(self.by_group[worst])

    @property
    def worst_group_null(self) -> float:
        return noise.null_of_worst(self.errors[self.scored])

    def lower(self, family: int = 0) -> np.ndarray:
        """What the attackers are sure of on each group, if `family` groups are tried in all."""
        return self.by_group - noise.luck(family or len(self.errors)) * self.errors

    def limits(self, family: int = 0) -> pd.DataFrame:
        """For `judge`. The upper limits hold for these attackers, and for no others."""
        upper = np.maximum(self.by_group, 0.5) - ndtri(RISK) * self.errors
        return limits_table(self.groups, self.by_group, self.lower(family), upper)
