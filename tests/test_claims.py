import pandas as pd
import pytest

from fairrep.studies.claims.evidence import Evidence
from fairrep.studies.claims.sarl import NETWORKS
from fairrep.studies.claims.verdicts import judge_claims, judge_numbers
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
