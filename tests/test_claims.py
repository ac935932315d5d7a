"""SARL's rules, on made-up runs."""

import numpy as np
import pandas as pd
import pytest

from fairrep.studies.claims import sarl
from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.numbers import CONSTANT, COUNTED, REPEAT, judge_numbers
from fairrep.studies.claims.points import lead
from fairrep.studies.claims.verdicts import CLAIMS, headlines, judge_claims, tally_numbers
from fairrep.studies.results import SUMMARY, read_points
from fairrep.studies.row_errors import by_block

TARGET, ADVERSARY, BALANCED = "target_accuracy", "adversary_accuracy", sarl.BALANCED
METRICS = [TARGET, ADVERSARY, BALANCED, "adversary_delta"]
LAMS = [0, 0.1, 0.6, 0.9, 1]
LEAKS = [0.7, 0.68, 0.6, 0.52, 0.5]
KEPT = {"kernel-sarl": [0.9, 0.9, 0.9, 0.88, 0.85], "linear-sarl": [0.9, 0.9, 0.82, 0.72, 0.7]}
CAUSES = pd.DataFrame(
    [["adult", "vae", TARGET, "Known."]], columns=["dataset", "method", "metric", "cause"]
)


def evidence(points):
    return Evidence(points, pd.DataFrame(columns=SUMMARY))


def as_the_paper_says():
    """Five seeds of sweeps under which every claim holds, with no error from the test rows."""
    studies = [f"{name}-authors" for name in ["gaussians", *sarl.TABLES, *sarl.YALEB]]
    rows = [
        [study, method, seed, lam, kept + (method == "ssgd" and 0.5 < lam < 1) * seed / 50, leak]
        for study in [*studies, "cifar100"]
        for method in ["ssgd", *sarl.SARLS, *sarl.NETWORKS]
        for seed in range(-2, 3)
        for lam, kept, leak in zip(
            LAMS, KEPT.get(method, [0.9, 0.9, 0.7, 0.6, 0.5]), LEAKS, strict=True
        )
    ]
    points = pd.DataFrame(rows, columns=["dataset", "method", "seed", "penalty", TARGET, ADVERSARY])
    return points.assign(
        **{BALANCED: points[ADVERSARY], "adversary_delta": points[ADVERSARY] - 0.5},
        **{f"{metric}_blocks": "0 0" for metric in METRICS},
        **{"status": "ok", "setting": "{}", "selected": points["penalty"] == 0.9},
        **dict.fromkeys(["balanced_chance", "majority_rate", f"constant_{ADVERSARY}"], 0.5),
        **{"budget_miss": 0.0, f"constant_{TARGET}": 0.5},
    )


def changed(study, method, column, value, lams="penalty >= 0"):
    points = as_the_paper_says()
    name = study if study == "cifar100" else f"{study}-authors"
    rows = points.eval(f"dataset == '{name}' and method == '{method}' and {lams}")
    points.loc[rows, column] = value
    return points


# How each claim's text begins, and changes that must each make it fail.
REFUTATIONS = {
    "Both SARL variants": [
        ("german", "vae", TARGET, 0.73),
        ("adult", "linear-sarl", "adversary_delta", 0.2),
    ],
    "The kernel adds": [("adult", "kernel-sarl", TARGET, 0.92, "penalty == 0.1")],
    "On Yale B the adversary": [
        ("yaleb", "kernel-sarl", BALANCED, 0.56),
        ("yaleb-ex", "linear-sarl", BALANCED, 0.61),
    ],
    "On Yale B the target": [("yaleb", "vfae", TARGET, 0.81)],
    "Every α": [("adult", "linear-sarl", "budget_miss", 0.02)],
    "On the Gaussians both": [
        ("gaussians", "kernel-sarl", TARGET, 0.91, "penalty == 1"),
        ("gaussians", "ssgd", ADVERSARY, 0.71, "penalty == 1"),
    ],
    "On the Gaussians every": [("gaussians", "kernel-sarl", BALANCED, 0.54, "penalty == 1")],
    "SSGD is near": [
        ("gaussians", "ssgd", TARGET, 0.87, "penalty == 0"),
        ("gaussians", "ssgd", TARGET, 0.78, "penalty > 0.5"),
    ],
    "SSGD is unstable": [("gaussians", "ssgd", TARGET, 0.7, "penalty < 1")],
    "Kernel-SARL is well ahead of Linear-SARL and SSGD on the": [
        ("gaussians", "linear-sarl", TARGET, 0.88)
    ],
    "Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR": [
        ("cifar100", "ssgd", TARGET, 0.89)
    ],
    "On CIFAR-100": [("cifar100", "maxent-arl", TARGET, 0.91)],
}


def claim_of(start):
    (claim,) = (claim for claim in sarl.CLAIMS if claim.text.startswith(start))
    return claim


@pytest.mark.parametrize("claim", [one for one in sarl.CLAIMS if one.test], ids=lambda c: c.text)
def test_every_rule_can_pass_and_can_fail(claim):
    (changes,) = (REFUTATIONS[start] for start in REFUTATIONS if claim.text.startswith(start))
    assert claim.test(evidence(as_the_paper_says())).holds is True
    for change in changes:
        assert claim.test(evidence(changed(*change))).holds is False


@pytest.mark.parametrize(
    "change",
    [
        (TARGET, [0.84, 0.87, 0.9, 0.93, 0.96], "penalty == 0.1"),
        (f"{TARGET}_blocks", "0.01 -0.01"),
    ],
    ids=["seeds", "test rows"],
)
def test_either_kind_of_noise_leaves_a_claim_open(change):
    points = changed("adult", "kernel-sarl", *change)
    (row,) = judge_claims(evidence(points), [claim_of("The kernel adds")]).to_dict("records")
    assert (row["Verdict"], row["Arm"]) == ("inconclusive", "As published")
    assert row["Found"].startswith("Adult +0.0 [-")
    assert row["Verdict there"] == "not run"


def test_luck_that_two_methods_share_cancels():
    hits = np.random.default_rng(0).random(300) < 0.8
    points = as_the_paper_says().assign(**{f"{TARGET}_blocks": by_block(hits)})
    assert claim_of("The kernel adds").test(evidence(points)).holds is True


def front(*points):
    runs = pd.DataFrame(points, columns=[TARGET, ADVERSARY]).reset_index(names="penalty")
    blocks = {f"{metric}_blocks": "0 0" for metric in METRICS}
    return runs.assign(dataset="d", seed=0, setting="{}", **blocks)


def test_a_lead_is_measured_only_where_both_fronts_are():
    first = front((0.9, 0.7), (0.7, 0.5))
    assert lead(first, front((0.85, 0.7), (0.75, 0.6))).value == pytest.approx(0.05)
    assert lead(first, front((0.85, 0.9), (0.75, 0.8))) is None


@pytest.mark.parametrize(("kept", "holds"), [(0.8, True), (0.95, None)])
def test_fronts_apart_decide_only_if_one_is_better_on_both_counts(kept, holds):
    points = changed("cifar100", "ssgd", TARGET, kept)
    points.loc[points["method"] == "ssgd", ADVERSARY] += 0.25
    claim = claim_of("Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR")
    assert claim.test(evidence(points)).holds is holds


def test_neither_claim_blames_ssgd_for_lam_1():
    points = changed("gaussians", "ssgd", TARGET, [0.1, 0.3, 0.5, 0.7, 0.9], "penalty == 1")
    for claim in map(claim_of, ["SSGD is near", "SSGD is unstable"]):
        assert claim.test(evidence(points)) == claim.test(evidence(as_the_paper_says()))


def judged(points, *numbers):
    published = pd.DataFrame(numbers, columns=["dataset", "method", "metric", "published"])
    return judge_numbers(evidence(points), published, CAUSES)


def test_only_informative_numbers_are_counted_and_each_miss_has_a_cause():
    numbers = judged(
        as_the_paper_says(),
        ("adult", "lfr", TARGET, 0.61),
        ("adult", "vae", TARGET, 0.62),
        ("adult", "vfae", TARGET, 0.58),
        ("german", "vae", TARGET, 0.62),
        ("german", "vae", ADVERSARY, 0.51),
        ("german", "vae", "adversary_delta", 0.01),
        ("german", "raw", TARGET, 0.8),
    )
    assert numbers[["Verdict", "Counted", "Cause"]].to_numpy().tolist() == [
        ["replicated", COUNTED, ""],
        ["not replicated", COUNTED, "Known."],
        ["not replicated", COUNTED, "Cause unknown."],
        ["replicated", COUNTED, ""],
        ["replicated", CONSTANT, ""],
        ["replicated", REPEAT, ""],
        ["not run", "", ""],
    ]
    assert tally_numbers(numbers).startswith("2 of 4 informative published numbers replicate")


def test_a_number_is_open_if_seeds_straddle_it_and_void_without_the_penalty():
    number = ("adult", "lfr", TARGET, 0.9)
    points = changed("adult", "lfr", TARGET, [0.86, 0.88, 0.9, 0.92, 0.94], "penalty == 0.9")
    assert judged(points, number)["Verdict"][0] == "inconclusive"
    for lam, verdict in [(0.1, "replicated"), (0, "penalty off")]:
        moved = points.assign(selected=points["penalty"] == lam)
        assert judged(moved, number)["Verdict"][0] == verdict


def test_without_results_nothing_is_judged():
    claims = judge_claims(evidence(read_points([])))
    assert set(claims["Verdict"]) == {"not run", "not testable with what is public"}
    numbers = judged(read_points([]), ("adult", "lfr", TARGET, 0.8))
    first, second = headlines(claims, numbers).splitlines()
    assert first == "No informative published number was run."
    assert second.startswith(f"The papers make {len(CLAIMS)} claims (not run: ")
