"""A verdict on each published number and each claim, computed by stated tolerances."""

from collections.abc import Callable, Sequence

import pandas as pd

from fairrep.studies.claims import fairgan, sarl
from fairrep.studies.claims.evidence import Claim, Evidence, NotRunError
from fairrep.studies.claims.findings import Finding
from fairrep.studies.claims.sarl import TOLERANCE
from fairrep.studies.names import method_name, study_name
from fairrep.studies.results import NOT_RUN

CLAIMS = [*sarl.CLAIMS, *fairgan.CLAIMS]
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable with what is public"
# Small test sets get the wider default: one standard error on German is 2.5 points.
TOLERANCES = {"adult": 0.015}


def judge_numbers(evidence: Evidence, published: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for number in published.itertuples():
        tolerance = TOLERANCES.get(number.dataset, TOLERANCE)
        try:
            ours = evidence.value(number.dataset, number.method, number.metric)
            close = abs(ours - number.published) <= tolerance + 1e-9
            verdict, shown = "replicated" if close else "not replicated", f"{100 * ours:.1f}"
        except NotRunError:
            verdict, shown = NOT_RUN, "–"
        rows.append(
            {
                "Verdict": verdict,
                "Data": study_name(number.dataset),
                "Method": method_name(number.method),
                "Measure": number.metric.replace("_", " "),
                "Published": f"{100 * number.published:.1f}",
                "Ours": shown,
                "Tolerance": f"± {100 * tolerance:g}",
            }
        )
    return pd.DataFrame(rows)


def judge_claims(evidence: Evidence, claims: Sequence[Claim] = CLAIMS) -> pd.DataFrame:
    rows = []
    for claim in claims:
        verdict, found = _judge(claim.test, evidence, stand_in=claim.stand_in)
        row = {"Verdict": verdict, "Claim": claim.text, "Arm": claim.arm, "Rule": claim.rule}
        row |= {"Found": found, "Other arm": "", "Verdict there": "", "Found there": ""}
        if claim.beside:
            arm, test = claim.beside
            verdict, found = _judge(test, evidence, stand_in=True)
            verdict = verdict.removesuffix(" on a stand-in")
            row |= {"Other arm": arm, "Verdict there": verdict, "Found there": found}
        rows.append(row)
    return pd.DataFrame(rows)


def _judge(test: Callable | None, evidence: Evidence, *, stand_in: bool) -> tuple[str, str]:
    if test is None:
        return NOT_TESTABLE, ""
    try:
        finding = test(evidence)
    except NotRunError:
        return NOT_RUN, ""
    finding = Finding(*finding) if isinstance(finding, tuple) else finding
    if finding.holds is None:
        return INCONCLUSIVE, finding.text
    if stand_in:
        return f"{'holds' if finding.holds else 'fails'} on a stand-in", finding.text
    return "replicated" if finding.holds else "not replicated", finding.text


def headlines(claims: pd.DataFrame, numbers: pd.DataFrame) -> str:
    """The tallies, and each claim that this run could test."""
    tested = claims[~claims["Verdict"].isin([NOT_RUN, NOT_TESTABLE])]
    lines = [f"  {claim.Verdict:<21}{claim.Claim}" for claim in tested.itertuples()]
    return "\n".join([*tallies(claims, numbers), *lines, ""])


def tallies(claims: pd.DataFrame, numbers: pd.DataFrame) -> list[str]:
    return [_tally(numbers, "published numbers"), _tally(claims, "claims")]


def _tally(verdicts: pd.DataFrame, what: str) -> str:
    counts = verdicts["Verdict"].value_counts()
    return f"{len(verdicts)} {what}: " + ", ".join(f"{name} ({n})" for name, n in counts.items())
