import pandas as pd
import pytest

from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.sarl import NETWORKS, SARLS, YALEB
from fairrep.studies.claims.verdicts import CLAIMS, headlines, judge_claims, judge_numbers
from fairrep.studies.results import read_points

COLUMNS = ["dataset", "method", "metric"]


def selected(sarl):
    methods = dict.fromkeys(NETWORKS, 0.8) | {"linear-sarl": sarl, "kernel-sarl": sarl}
    rows = [
        [study, name, "target_accuracy", mean]
        for study in ("adult", "german")
        for name, mean in methods.items()
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "mean"])


def test_a_number_is_judged_by_its_data_sets_tolerance():
    rows = [("adult", 0.81), ("adult", 0.82), ("adult", 0.78), ("german", 0.82), ("yaleb", 0.8)]
    published = pd.DataFrame(
        [[study, "lfr", "target_accuracy", value] for study, value in rows],
        columns=[*COLUMNS, "published"],
    )
    verdicts = judge_numbers(Evidence(read_points([]), selected(0.8)), published)["Verdict"]
    assert list(verdicts) == [
        "replicated",
        "not replicated",
        "not replicated",
        "replicated",
        "not run",
    ]


@pytest.mark.parametrize(("sarl", "verdict"), [(0.81, "replicated"), (0.79, "not replicated")])
def test_a_claim_follows_the_results_and_the_rest_are_not_run(sarl, verdict):
    verdicts = judge_claims(Evidence(read_points([]), selected(sarl)))["Verdict"]
    assert list(verdicts[:2]) == [verdict, "replicated"]
    assert set(verdicts[2:]) == {"not run", "not testable with what is public"}


def test_a_lead_is_the_gain_at_equal_leakage():
    points = pd.DataFrame(
        [["a", 0, 0.9, 0.7], ["a", 1, 0.7, 0.5], ["b", 0, 0.85, 0.7], ["b", 1, 0.75, 0.6]],
        columns=["method", "penalty", "target_accuracy", "adversary_accuracy"],
    ).assign(dataset="d", status="ok", setting="{}")
    assert Evidence(points, selected(0)).lead("d", "a", "b") == pytest.approx(0.05)


@pytest.mark.parametrize(("method", "lead"), [("ssgd", 0.0), ("other", 0.05)])
def test_ssgd_is_not_blamed_for_lam_1(method, lead):
    shared = [[0, 0.9, 0.7], [0.5, 0.8, 0.6]]
    rows = [["sarl", *row] for row in [*shared, [1, 0.7, 0.5]]]
    rows += [[method, *row] for row in [*shared, [1, 0.5, 0.5]]]
    points = pd.DataFrame(
        rows, columns=["method", "penalty", "target_accuracy", "adversary_accuracy"]
    ).assign(dataset="d", status="ok", setting="{}")
    found = Evidence(points, selected(0)).lead("d", "sarl", method)
    assert found == pytest.approx(lead, abs=0.002)


SCENARIOS = ["sdst", "sddt", "ddst", "dddt"]


def as_the_papers_say():
    """Made-up results under which every claim holds: selected means, and sweeps of two seeds."""
    means = {}
    for study in ("adult", "german", *YALEB):
        for method in NETWORKS + SARLS:
            means[study, method, "target_accuracy"] = 0.85 if method in SARLS else 0.8
            means[study, method, "adversary_balanced_accuracy"] = 0.5
    for scenario, realistic, d2 in zip(
        SCENARIOS, [0.69, 0.69, 0.67, 0.67], [0.6, 0.6, 0.5, 0.5], strict=True
    ):
        for level, accuracy in {
            "direct": 0.7,
            "classifier-only": 0.7,
            "realism": realistic,
        }.items():
            means[scenario, level, "target_balanced_accuracy"] = accuracy
        means[scenario, "realism", "worst_column_distance"] = 0.05
        means[scenario, "fair", "d2_balanced_accuracy"] = d2
    targets = {"kernel-sarl": [0.9, 0.9, 0.85], "linear-sarl": [0.9, 0.8, 0.7]}
    rows = [
        [study, method, seed, lam, target + (0.04 * seed if method == "ssgd" and lam else 0), leak]
        for study in ("gaussians", "cifar100", *YALEB)
        for method in ["ssgd", *SARLS, *NETWORKS]
        for seed in (-1, 1)
        for lam, target, leak in zip(
            [0, 0.5, 1], targets.get(method, [0.9, 0.7, 0.5]), [0.7, 0.6, 0.5], strict=True
        )
    ]
    columns = ["dataset", "method", "seed", "penalty", "target_accuracy", "adversary_accuracy"]
    fixed = {"status": "ok", "setting": "{}", "balanced_chance": 0.5, "budget_miss": 0.0}
    return means, pd.DataFrame(rows, columns=columns).assign(**fixed)


def verdicts_of(means, points):
    table = pd.DataFrame([[*key, mean] for key, mean in means.items()], columns=[*COLUMNS, "mean"])
    return judge_claims(Evidence(points, table))


def where(study, method, rest=""):
    return f"dataset == '{study}' and method == '{method}' {rest}"


BALANCED = "target_balanced_accuracy"
# How each claim's text begins, and changes that must each make it fail: (a selected mean, its
# value), or (a query on the sweeps, a column, its value).
REFUTATIONS = {
    "Both SARL variants": [(("german", "vae", "target_accuracy"), 0.851)],
    "The kernel adds": [(("adult", "kernel-sarl", "target_accuracy"), 0.862)],
    "On Yale B": [
        (("yaleb-ex", "linear-sarl", "adversary_balanced_accuracy"), 0.54),
        (("yaleb", "vfae", "target_accuracy"), 0.89),
    ],
    "Every α": [(where("cifar100", "linear-sarl"), "budget_miss", 0.02)],
    "On the Gaussians both": [
        (where("gaussians", "kernel-sarl", "and penalty == 1"), "adversary_accuracy", 0.54),
        (where("gaussians", "kernel-sarl", "and penalty == 1"), "target_accuracy", 0.91),
    ],
    "SSGD is near": [
        (where("gaussians", "ssgd", "and penalty == 0"), "target_accuracy", 0.88),
        (where("gaussians", "ssgd", "and penalty == 0.5"), "target_accuracy", 0.8),
    ],
    "Kernel-SARL is well ahead of Linear-SARL and SSGD on the": [
        (where("gaussians", "linear-sarl"), "target_accuracy", 0.88)
    ],
    "Kernel-SARL is well ahead of Linear-SARL and SSGD on CIFAR": [
        (where("cifar100", "ssgd"), "target_accuracy", 0.89)
    ],
    "On CIFAR-100": [(where("cifar100", "maxent-arl"), "target_accuracy", 0.9)],
    "SSGD is unstable": [("method == 'ssgd'", "target_accuracy", 0.7)],
    "Reprogramming for": [
        (("ddst", "classifier-only", BALANCED), 0.685),
        (("dddt", "classifier-only", BALANCED), 0.645),
    ],
    "Realism costs": [
        (("dddt", "realism", BALANCED), 0.655),
        (("sdst", "realism", "worst_column_distance"), 0.11),
    ],
    "With realism": [(("ddst", "realism", BALANCED), 0.72)],
    "With fairness": [(("dddt", "fair", "d2_balanced_accuracy"), 0.44)],
    "D2 never": [(("sddt", "fair", "d2_balanced_accuracy"), 0.54)],
}


@pytest.mark.parametrize("number", [n for n, claim in enumerate(CLAIMS) if claim.test])
def test_every_rule_can_pass_and_can_fail(number):
    (changes,) = (REFUTATIONS[key] for key in REFUTATIONS if CLAIMS[number].text.startswith(key))
    assert verdicts_of(*as_the_papers_say())["Verdict"][number] in (
        "replicated",
        "holds on a stand-in",
    )
    for change in changes:
        means, points = as_the_papers_say()
        if len(change) == 2:
            means[change[0]] = change[1]
        else:
            points.loc[points.eval(change[0]), change[1]] = change[2]
        assert verdicts_of(means, points)["Verdict"][number] in (
            "not replicated",
            "fails on a stand-in",
        )


def test_the_headlines_count_every_claim_and_list_those_that_were_tested():
    claims = judge_claims(Evidence(read_points([]), selected(0.79)))
    numbers, tally, *listed = headlines(claims, claims[:1]).splitlines()
    assert numbers == "1 published numbers: not replicated (1)"
    assert tally.startswith(f"{len(CLAIMS)} claims: not run (")
    assert [line.split()[:2] for line in listed] == [["not", "replicated"], ["replicated", "The"]]
