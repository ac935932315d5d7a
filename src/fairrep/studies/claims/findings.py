"""What a rule finds: that a statement holds, that it fails, or that its interval allows both."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from fairrep.studies.claims.intervals import Estimate

VERDICTS = {True: "replicated", False: "not replicated", None: "inconclusive"}


@dataclass(frozen=True)
class Finding:
    holds: bool | None  # None: inconclusive
    text: str  # the values with their intervals


def between(
    name: str,
    estimate: Estimate,
    least: float = -math.inf,
    most: float = math.inf,
    *,
    style: str = "+z.1f",
    scale: float = 100,
) -> Finding:
    """Holds if the whole interval is within the limits, and fails if none of it is."""
    holds = None
    if least <= estimate.low and estimate.high <= most:
        holds = True
    elif estimate.high < least or most < estimate.low:
        holds = False
    return Finding(holds, f"{name} {estimate.show(style, scale)}")


def opposite(finding: Finding) -> Finding:
    return Finding(None if finding.holds is None else not finding.holds, finding.text)


def all_of(findings: Iterable[Finding]) -> Finding:
    """One failure refutes the whole. Short of that, one open part leaves it open."""
    parts = list(findings)
    states = {part.holds for part in parts}
    holds = False if False in states else None if None in states else True
    return Finding(holds, "; ".join(part.text for part in parts))


def any_of(findings: Iterable[Finding]) -> Finding:
    return opposite(all_of(map(opposite, findings)))
