"""A verdict on each claim, and the tallies of claims and published numbers."""

from collections.abc import Callable, Sequence

import pandas as pd

from fairrep.studies.claims import fairgan, sarl
from fairrep.studies.claims.evidence import Claim, Evidence, NotRunError
from fairrep.studies.claims.findings import VERDICTS, Finding
from fairrep.studies.claims.numbers import CONSTANT, COUNTED, REPEAT
from fairrep.studies.results import NOT_RUN

CLAIMS = [*sarl.CLAIMS, *fairgan.CLAIMS]
NOT_TESTABLE = "not testable with what is public"
ON_STAND_IN = VERDICTS | {True: "holds on a stand-in", False: "fails on a stand-in"}
BESIDE = VERDICTS | {True: "holds", False: "fails"}


def judge_claims(evidence: Evidence, claims: Sequence[Claim] = CLAIMS) -> pd.DataFrame:
    rows = []
    for claim in claims:
        verdict, found = _judge(claim.test, evidence, ON_STAND_IN if claim.stand_in else VERDICTS)
        row = {"Verdict": verdict, "Claim": claim.text, "Arm": claim.arm, "Rule": claim.rule}
        row |= {"Found": found, "Other arm": "", "Verdict there": "", "Found there": ""}
        if claim.beside:
            arm, test = claim.beside
            verdict, found = _judge(test, evidence, BESIDE)
            row |= {"Other arm": arm, "Verdict there": verdict, "Found there": found}
        rows.append(row | {"Paper": "SARL" if claim in sarl.CLAIMS else "FairGAN reprogramming"})
    return pd.DataFrame(rows)


def _judge(
    test: Callable[[Evidence], Finding] | None, evidence: Evidence, words: dict[bool | None, str]
) -> tuple[str, str]:
    if test is None:
        return NOT_TESTABLE, ""
    try:
        finding = test(evidence)
    except NotRunError:
        return NOT_RUN, ""
    return words[finding.holds], finding.text


def headlines(claims: pd.DataFrame, numbers: pd.DataFrame) -> str:
    """The tallies, and each claim that this run could test."""
    tested = claims[~claims["Verdict"].isin([NOT_RUN, NOT_TESTABLE])]
    lines = [f"  {claim.Verdict:<21}{claim.Claim}" for claim in tested.itertuples()]
    return "\n".join([tally_numbers(numbers), tally_claims(claims), *lines, ""])


def tally_numbers(numbers: pd.DataFrame) -> str:
    counted = numbers.loc[numbers["Counted"] == COUNTED, "Verdict"]
    if counted.empty:
        return "No informative published number was run."
    others = _counts(counted[counted != VERDICTS[True]])
    return (
        f"{(counted == VERDICTS[True]).sum()} of {len(counted)} informative published numbers "
        f"replicate{f' ({others})' if others else ''}."
    )


def tally_uncounted(numbers: pd.DataFrame) -> str:
    constant, repeats = ((numbers["Counted"] == reason).sum() for reason in (CONSTANT, REPEAT))
    absent = (numbers["Verdict"] == NOT_RUN).sum()
    return (
        f"Of all {len(numbers)} in the SARL paper's tables, {constant} are not counted because an "
        f"encoder that outputs nothing matches them, and {repeats} because Δ repeats the "
        f"adversary's cell{f'; {absent} were not run' if absent else ''}."
    )


def tally_claims(claims: pd.DataFrame) -> str:
    return f"The papers make {len(claims)} claims ({_counts(claims['Verdict'])})."


def _counts(verdicts: pd.Series) -> str:
    return ", ".join(f"{name}: {n}" for name, n in verdicts.value_counts().items())
