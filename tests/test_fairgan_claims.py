import pandas as pd
import pytest

from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.fairgan import CLAIMS, D2, DIFFERENT, LOSS, SAME, WORST
from fairrep.studies.claims.verdicts import judge_claims
from fairrep.studies.results import read_points

HOLDS, FAILS, OPEN = "holds on a stand-in", "fails on a stand-in", "inconclusive"
TESTED = [claim for claim in CLAIMS if claim.test]


def as_the_paper_says():
    """Made-up means under which every claim holds. A fourth key is the δ of a swept setting."""
    means = {}
    for scenario in SAME + DIFFERENT:
        same = scenario in SAME
        means[scenario, "classifier-paper", LOSS] = 0.03 if scenario == "dddt" else -0.02
        for method in ("realism-paper", "realism-paper-0.5"):
            means[scenario, method, LOSS] = 0.01 if same else 0.03
            means[scenario, method, WORST] = 0.05
        for method in ("fair-paper", "fair-paper-0.5"):
            means[scenario, method, D2] = 0.7 if same else 0.51
        for delta in (1, 10):
            means[scenario, "fair-paper", D2, delta] = 0.7
    return means


def judged(means, claim, sd=0.001, row_error=0.001):
    rows = [
        {"dataset": scenario, "method": method, "metric": name, "mean": value, "sd": sd, "seeds": 5}
        | {"part": "test", "protected": "s", "gamma": 1, "delta": delta[0] if delta else None}
        for (scenario, method, metric, *delta), mean in means.items()
        for name, value in [(metric, mean), (f"{metric}_se", row_error)]
    ]
    table = pd.DataFrame(rows)
    swept = table["delta"].notna()
    return judge_claims(Evidence(read_points([]), table[~swept], table[swept]), [claim]).iloc[0]


def both_fair(scenario, d2):
    return {(scenario, method, D2): d2 for method in ("fair-paper", "fair-paper-0.5")}


# How a claim's text begins, changes to the results, and the verdict that they must bring.
CASES = [
    ("Reprogramming for", {("dddt", "classifier-paper", LOSS): 0.05}, FAILS),
    ("It even", {("ddst", "classifier-paper", LOSS): 0.01}, FAILS),
    ("It even", {("ddst", "classifier-paper", LOSS): 0}, OPEN),
    ("At a tuned", {("sdst", "realism-paper", LOSS): 0.05}, FAILS),
    ("At a tuned", {("sddt", "realism-paper", WORST): 0.11}, FAILS),
    ("At a tuned", {("sddt", "realism-paper-0.5", WORST): 0.11}, HOLDS),
    ("γ = 0.5", {("sdst", "realism-paper-0.5", LOSS): 0.05}, FAILS),
    ("γ = 0.5", {("dddt", "realism-paper-0.5", WORST): 0.11}, FAILS),
    ("With realism", {("ddst", "realism-paper", LOSS): -0.03}, FAILS),
    ("With fairness", both_fair("dddt", 0.56), FAILS),
    ("With fairness", both_fair("ddst", 0.44), FAILS),
    ("With fairness", {("dddt", "fair-paper", D2): 0.7}, HOLDS),
    ("No setting", {("sddt", "fair-paper", D2): 0.54}, FAILS),
    ("No setting", {("sdst", "fair-paper-0.5", D2): 0.5}, FAILS),
    ("No setting", {("sdst", "fair-paper", D2, 10): 0.5}, OPEN),
]


@pytest.mark.parametrize("claim", TESTED, ids=lambda claim: claim.text[:20])
def test_every_rule_can_hold_and_can_fail(claim):
    assert judged(as_the_paper_says(), claim)["Verdict"] == HOLDS
    cases = [case for start, *case in CASES if claim.text.startswith(start)]
    assert FAILS in [verdict for _, verdict in cases]
    for changes, verdict in cases:
        assert judged(as_the_paper_says() | changes, claim)["Verdict"] == verdict, changes


@pytest.mark.parametrize("noise", [{"sd": 0.5}, {"row_error": 0.2}], ids=["seeds", "rows"])
def test_noise_leaves_every_claim_open(noise):
    assert {judged(as_the_paper_says(), claim, **noise)["Verdict"] for claim in TESTED} == {OPEN}


def test_our_variant_stands_beside_the_verdict_and_does_not_change_it():
    ours = {(scenario, "classifier-only", LOSS): 0.2 for scenario in SAME + DIFFERENT}
    row = judged(as_the_paper_says() | ours, TESTED[0])
    assert (row["Verdict"], row["Verdict there"]) == (HOLDS, "fails")
