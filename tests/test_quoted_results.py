"""The README's results and docs/results.md say what results/reference/ says."""

import re

import pytest
from scratch_workflow import ROOT

from fairrep.report.excerpts import MARKED, PAGES, Excerpts

# Digits that are not results: names, link targets, and settings such as "λ = 0.1".
NOT_RESULTS = re.compile(
    r"(?:Table|Figures?|Lemma|Theorem) \[?\d[ab]?|\[\d[ab](?=\])|CIFAR-100|ResNet-\d+|\bD[12]\b"
    r"|\]\([^)]*\)|`[^`]*`|[λγδ] = [\d.]+|95% interval"
)


def unmarked_numbers(text):
    return re.findall(r"\S*\d\S*", NOT_RESULTS.sub("", MARKED.sub("", text)))


@pytest.mark.parametrize("name", PAGES)
def test_the_marked_results_are_those_of_the_reference(name):
    page = (ROOT / name).read_text()
    assert MARKED.search(page)
    fresh = Excerpts(ROOT / "results/reference").refreshed(page)
    assert page == fresh, "run `python -m fairrep.report.excerpts`, and read the text around them"


def test_no_result_is_quoted_without_a_mark():
    readme = re.search(r"^## Results\n(.*?)^## ", (ROOT / "README.md").read_text(), re.M | re.S)
    assert readme[1].lstrip().startswith("**<!--= tally -->")
    assert unmarked_numbers(readme[1] + (ROOT / "docs/results.md").read_text()) == []
    assert unmarked_numbers("Table 1 has 84.1% at λ = 0.1, and 7 points.") == ["84.1%", "7"]


def test_a_stale_number_is_replaced_and_a_wrong_name_refused(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/t.csv").write_text(
        "dataset,method,metric,mean,published\nadult,raw,target_accuracy,0.8549,0.85\n"
    )
    page = "It is <!--= t adult raw target_accuracy{} -->{}<!--=-->%."
    refreshed = Excerpts(tmp_path).refreshed
    assert refreshed(page.format("", 90)) == page.format("", 85.5)
    assert refreshed(page.format(":published", 90)) == page.format(":published", 85.0)
    with pytest.raises(ValueError, match="t.csv has 0 values"):
        refreshed(page.format("s", 90))
