"""What an embedding still gives away, and how useful it still is."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from fairrep.core.labels import Attribute, from_torch, read_attributes
from fairrep.leakage import metrics
from fairrep.leakage.attackers import (
    FOLDS,
    Attack,
    Leak,
    assign_folds,
    cross_fit,
    judged_rows,
    null_score,
    run_attacks,
)
from fairrep.tabular.features import TableFeatures, is_mixed

FEWEST_ROWS, MOST_ROWS = 30, 2_000_000
NAN = float("nan")


@dataclass(frozen=True)
class Finding:
    """The audit of one sensitive attribute. Scores are AUCs, or R² for a quantity."""

    name: str
    categorical: bool
    leak: Leak
    null: float  # the score that noise alone stays below 19 times in 20
    majority_rate: float
    parity_gap: float
    unjudged_rows: int  # in classes too small to score

    @property
    def leaks(self) -> bool:
        return self.leak.score > self.null

    def __str__(self) -> str:
        verdict = "leaks" if self.leaks else "no leak found"
        text = (
            f"{self.name}: {verdict}\n  strongest attacker ({self.leak.attacker}): "
            f"{'AUC' if self.categorical else 'R²'} {self.leak.score:.3f}, "
            f"noise alone reaches {self.null:.3f}"
        )
        if self.categorical:
            text += (
                f"\n  balanced accuracy {self.leak.balanced_accuracy:.1%}, "
                f"majority rate {self.majority_rate:.1%}"
            )
        if self.leak.worst_class > self.leak.score:
            text += (
                f"\n  that is a mean over classes; the most exposed has {self.leak.worst_class:.3f}"
            )
        if self.unjudged_rows:
            text += f"\n  {self.unjudged_rows:,} rows are in classes too small to judge"
        if not np.isnan(self.parity_gap):
            text += f"\n  parity gap of the target's predictions {self.parity_gap:.3f}"
        return text


@dataclass(frozen=True, repr=False)
class AuditResult:
    """With several attributes the summary values are the worst. What does not apply is NaN."""

    rows: int
    findings: tuple[Finding, ...]
    target_accuracy: float = NAN
    target_balanced_accuracy: float = NAN
    target_r2: float = NAN

    @property
    def leaks(self) -> bool:
        return any(finding.leaks for finding in self.findings)

    @property
    def attacker_auc(self) -> float:
        return max((found.leak.score for found in self._classes), default=NAN)

    @property
    def attacker_r2(self) -> float:
        scores = [found.leak.score for found in self.findings if not found.categorical]
        return max(scores, default=NAN)

    @property
    def null_auc(self) -> float:
        """The noise level of the attribute that gives `attacker_auc`."""
        return max(((f.leak.score, f.null) for f in self._classes), default=(NAN, NAN))[1]

    @property
    def attacker_balanced_accuracy(self) -> float:
        return max((found.leak.balanced_accuracy for found in self._classes), default=NAN)

    @property
    def parity_gap(self) -> float:
        return max((found.parity_gap for found in self._classes), default=NAN)

    @property
    def _classes(self) -> list[Finding]:
        return [found for found in self.findings if found.categorical]

    def as_dict(self) -> dict[str, Any]:
        names = (
            "leaks",
            "attacker_auc",
            "attacker_r2",
            "null_auc",
            "attacker_balanced_accuracy",
            "parity_gap",
        )
        findings = [asdict(found) | {"leaks": found.leaks} for found in self.findings]
        return vars(self) | {name: getattr(self, name) for name in names} | {"findings": findings}

    def __repr__(self) -> str:
        target = f"R² {self.target_r2:.3f}"
        if np.isnan(self.target_r2):
            target = (
                f"accuracy {self.target_accuracy:.1%}, balanced {self.target_balanced_accuracy:.1%}"
            )
        lines = [f"Audit of {self.rows:,} rows", f"target: {target}", *map(str, self.findings)]
        return "\n".join(lines)


def audit(Z: Any, y: Any, s: Any, *, random_state: int = 0) -> AuditResult:
    """Attack an embedding `Z` (n, r) of rows that its encoder never saw.

    `y` (n,) is the target and `s` (n,) or (n, k) the sensitive attributes, as labels or numbers.
    """
    Z = TableFeatures.fit(Z).announced().encode(Z) if is_mixed(Z) else from_torch(Z)
    z = check_array(
        np.asarray(Z)[:, None] if np.ndim(Z) == 1 else Z,
        dtype=[np.float64, np.float32],
        ensure_min_samples=FEWEST_ROWS,
        input_name="Z",
    )
    target, *others = read_attributes(y, "y", len(z))
    if others:
        raise ValueError(f"the audit takes one target column, but y has {len(others) + 1}")
    attacks = [Attack(z, one, target, random_state) for one in read_attributes(s, "s", len(z))]
    if len(z) > MOST_ROWS:
        raise ValueError(
            f"{len(z):,} rows are beyond the audit's limit of {MOST_ROWS:,}; pass a sample"
        )
    for attack in attacks:
        require_enough_rows(attack.s)
    folds = assign_folds(target, None, random_state)
    (output,) = cross_fit("logistic", [Attack(z, target, seed=random_state)], [folds])
    predicted = output.argmax(1) if target.classes else None
    findings = tuple(
        _finding(attack, leak, predicted)
        for attack, leak in zip(attacks, run_attacks(attacks), strict=True)
    )
    if predicted is None:
        r2 = metrics.r_squared(target.values, output[:, 0])
        return AuditResult(len(z), findings, target_r2=r2)
    return AuditResult(
        len(z),
        findings,
        metrics.accuracy(target.values, predicted),
        metrics.balanced_accuracy(target.values, predicted),
    )


def require_enough_rows(s: Attribute) -> None:
    if s.classes and np.sum(np.bincount(s.values) >= FOLDS) < 2:
        raise ValueError(f"{s.name} needs two classes with {FOLDS} rows or more to be audited")


def _finding(attack: Attack, leak: Leak, predicted: np.ndarray | None) -> Finding:
    s = attack.s
    rows, gap = judged_rows(s), NAN
    if s.classes and predicted is not None:
        gap = metrics.parity_gap(predicted[rows], s.values[rows])
    majority = metrics.majority_rate(s.values) if s.classes else NAN
    return Finding(
        s.name, bool(s.classes), leak, null_score(attack), majority, gap, int(np.sum(~rows))
    )
