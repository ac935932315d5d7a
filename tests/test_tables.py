import pandas as pd
import pytest

from fairrep.report.markup import latex, markdown
from fairrep.report.outputs import OUTPUTS
from fairrep.report.tables import write_table
from fairrep.studies.names import Names

NAMES = Names(descriptions={"adult": "income on Adult", "german": "credit on German"})


def test_a_table_shows_selected_points_beside_published_values(tmp_path):
    points = pd.DataFrame(
        {
            "target_accuracy": [0.80, 0.84, 0.10, 0.99],
            "selected": [True, True, True, False],
            "status": ["ok", "ok", "collapsed", "ok"],
        }
    ).assign(dataset="adult", method="lfr", setting="{}", penalty=0.5)
    published = pd.DataFrame(
        [["adult", "lfr", "target_accuracy", 0.5]],
        columns=["dataset", "method", "metric", "published"],
    )
    paths = [tmp_path / name for name in ("t.csv", "t.md", "t.tex", "t.json")]
    write_table(
        OUTPUTS["table1"].table,
        points,
        {"adult": ["lfr"], "german": ["lfr"]},
        NAMES,
        published,
        paths,
    )
    row = pd.read_csv(paths[0]).iloc[0]
    assert list(row.index[:7]) == [
        "dataset",
        "method",
        "metric",
        "mean",
        "sd",
        "seeds",
        "published",
    ]
    assert list(row.iloc[3:7]) == pytest.approx([0.82, 0.02 * 2**0.5, 2, 0.5])
    *_, adult, german = paths[1].read_text().splitlines()
    assert "| 82.0 ± 2.8 (50.0) |" in adult
    assert adult.endswith("| 1 of 3 collapsed |")
    assert german.endswith("| not run |")
    assert r"82.0 $\pm$ 2.8 (50.0)" in paths[2].read_text()
    assert r"\label{tab:t}" in paths[2].read_text()
    caption = paths[1].read_text().splitlines()[0]
    assert caption.startswith("Predicting income on Adult. Not run: German.")
    assert "mean ± sd over 2 seeds, with the published value in brackets;" in caption
    write_table(
        OUTPUTS["table1"].table, points[:1], {"adult": ["lfr"]}, NAMES, published[:0], paths
    )
    assert "Test rows, one seed;" in paths[1].read_text()


def test_text_stays_text():
    table = pd.DataFrame({"a_b%": ["<b>|", r"\input{x}"]})
    assert r"| \<b\>\| |" in markdown(table, "")
    assert r"a\_b\%" in latex(table, "", "t")
    assert r"\textbackslash{}input\{x\}" in latex(table, "", "t")
