"""What an audit returns, for people and for programs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairrep.leakage import noise
from fairrep.leakage.leak import NAN, Leak
from fairrep.leakage.metrics import highest
from fairrep.leakage.verdict import Verdict, judge, list_groups

SUMMARY = (
    *("leaks", "attacker_auc", "null_auc", "worst_group", "worst_group_auc"),
    *("null_worst_group_auc", "auc_bound", "attacker_r2", "attacker_balanced_accuracy"),
)


@dataclass(frozen=True)
class Finding:
    """The audit of one sensitive column, or of the combinations of several."""

    leak: Leak
    family: int  # the groups of the whole audit: the more, the luckier the luckiest
    limits: pd.DataFrame  # per group; the upper ones are on every attacker if `certified`
    certified: bool
    exposures: list[str]  # values and tails that hold a single group
    majority_rate: float
    r2: float  # of a quantity itself; its bands have the AUCs

    @property
    def name(self) -> str:
        return self.leak.groups.s.name

    @property
    def categorical(self) -> bool:
        return bool(np.isnan(self.r2))

    @property
    def null(self) -> float:
        return self.leak.null

    @property
    def leaks(self) -> bool:
        stands_out = np.any(self.leak.lower(self.family) > 0.5)
        return bool(stands_out or self.leak.score > self.null or self.exposures)

    @property
    def worst(self) -> tuple[float, str]:
        """The AUC and the name of the most exposed group."""
        worst = self.leak.worst(self.family)
        if worst is None:
            return NAN, ""
        return float(self.leak.by_group[worst]), self.leak.groups.names[worst]

    @property
    def auc_bound(self) -> float:
        return (
            float(np.max(self.limits["upper"].to_numpy(), initial=0.5)) if self.certified else NAN
        )

    @property
    def too_small(self) -> dict[str, int]:
        small = self.limits[~self.leak.scored]
        return dict(zip(small["group"], map(int, small["rows"]), strict=True))

    def as_dict(self) -> dict[str, Any]:
        names = (
            "name",
            "leaks",
            "null",
            "auc_bound",
            "majority_rate",
            "r2",
            "exposures",
            "too_small",
        )
        groups = self.limits[["group", "rows", "auc"]].to_dict("records")
        leak = {"scores": self.leak.scores, "balanced_accuracy": self.leak.balanced_accuracy}
        return {name: getattr(self, name) for name in names} | {"leak": leak, "groups": groups}

    def __str__(self) -> str:
        leak, (worst_auc, worst) = self.leak, self.worst
        if not len(self.limits):
            return f"{self.name}: the target tells it entirely, which leaves nothing to hide"
        judged = not np.isnan(worst_auc)
        lines = [
            f"{self.name}: {'leaks' if self.leaks else 'no leak found' if judged else 'not judged'}"
        ]
        if judged:
            lines.append(
                f"strongest attacker ({leak.attacker}): AUC {leak.score:.3f}, "
                f"noise alone reaches {self.null:.3f}"
            )
        if judged and len(self.limits) > 1:
            lines.append(
                f"that is a mean; the worst group, {worst}, has {worst_auc:.3f}, "
                f"where noise alone reaches {leak.worst_group_null:.3f}"
            )
        if self.certified:
            lines.append(f"at 95% confidence no attacker exceeds {self.auc_bound:.3f} on any group")
        lines += self.exposures
        if not self.categorical:
            lines.append(f"the groups are bands; on the quantity itself R² is {self.r2:.3f}")
        elif leak.groups.given.classes == 1:
            lines.append(
                f"balanced accuracy {leak.balanced_accuracy:.1%}, "
                f"majority rate {self.majority_rate:.1%}"
            )
        if self.too_small:
            lines.append(f"too small to judge: {list_groups(self.too_small)}")
        return "\n  ".join(lines)


@dataclass(frozen=True, repr=False)
class AuditResult:
    """With several findings the summary values are the worst. What does not apply is NaN."""

    rows: int
    criterion: str
    findings: tuple[Finding, ...]
    target_accuracy: float
    target_balanced_accuracy: float
    target_auc: float
    target_r2: float
    parity_gap: float

    def verdict(self, max_auc: float = 0.55, *, waive_under: int = 0) -> Verdict:
        """On every attacker if the embedding has few values, and otherwise on the audit's."""
        limits = pd.concat([found.limits for found in self.findings], ignore_index=True)
        certified = all(found.certified for found in self.findings)
        exposed = [text for found in self.findings for text in found.exposures]
        return judge(limits, max_auc, certified=certified, waive_under=waive_under, exposed=exposed)

    @property
    def leaks(self) -> bool:
        return any(found.leaks for found in self.findings)

    @property
    def attacker_auc(self) -> float:
        return highest(found.leak.score for found in self.findings)

    @property
    def null_auc(self) -> float:
        """The noise level of the finding that gives `attacker_auc`."""
        return highest(one.null for one in self.findings if one.leak.score == self.attacker_auc)

    @property
    def worst_group_auc(self) -> float:
        return highest(found.worst[0] for found in self.findings)

    @property
    def worst_group(self) -> str:
        worst = (found.worst for found in self.findings)
        return next((name for auc, name in worst if auc == self.worst_group_auc), "")

    @property
    def null_worst_group_auc(self) -> float:
        errors = [found.leak.errors[found.leak.scored] for found in self.findings]
        return noise.null_of_worst(np.concatenate(errors))

    @property
    def auc_bound(self) -> float:
        return highest(found.auc_bound for found in self.findings)

    @property
    def attacker_r2(self) -> float:
        return highest(found.r2 for found in self.findings)

    @property
    def attacker_balanced_accuracy(self) -> float:
        return highest(found.leak.balanced_accuracy for found in self.findings)

    def as_dict(self) -> dict[str, Any]:
        findings = [found.as_dict() for found in self.findings]
        return vars(self) | {name: getattr(self, name) for name in SUMMARY} | {"findings": findings}

    def __repr__(self) -> str:
        target = []
        if not np.isnan(self.target_accuracy):
            target.append(
                f"accuracy {self.target_accuracy:.1%}, balanced "
                f"{self.target_balanced_accuracy:.1%}, parity gap {self.parity_gap:.3f}"
            )
        if not np.isnan(self.target_r2):
            target.append(f"R² {self.target_r2:.3f}")
        beyond = ", of what the target does not tell" if self.criterion == "given-target" else ""
        lines = [f"Audit of {self.rows:,} rows{beyond}", f"target: {'; '.join(target)}"]
        return "\n".join([*lines, *map(str, self.findings)])
