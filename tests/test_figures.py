import itertools
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from scratch_workflow import ROOT

from fairrep.report.figures import fronts
from fairrep.report.figures.drawing import save_drawing
from fairrep.report.markup import LATEX, SETTABLE
from fairrep.report.outputs import OUTPUTS
from fairrep.report.style import Style
from fairrep.report.tables import write_table
from fairrep.studies.names import METHODS, Names

ADDED = {f"added-{number}": f"Added {number}" for number in range(20)}


def points_of(methods):
    rows = [
        [
            method,
            json.dumps({"alpha": alpha}),
            0.9 - 0.03 * alpha - 0.01 * n,
            0.9 - 0.1 * alpha - 0.008 * n,
        ]
        for n, method in enumerate(methods)
        for alpha in (0, 2)
    ]
    points = pd.DataFrame(rows, columns=["method", "setting", "target_accuracy", "attacker_auc"])
    fixed = {"dataset": "adult", "seed": 0, "penalty": 0.0, "status": "ok", "null_auc": 0.52}
    return points.assign(selected=points.index % 2 == 1, **fixed)


def draw(folder, labels, **options):
    style = Style(Names(labels, {"adult": "income on Adult"}), **options)
    drawing = fronts.draw(points_of(labels), {"adult": list(labels)}, style)
    save_drawing(drawing, style, [folder / f"fronts.{end}" for end in ("pdf", "png", "csv", "tex")])
    return drawing.figure


def test_no_two_methods_look_alike(tmp_path):
    labels = METHODS | ADDED
    figure = draw(tmp_path, labels)
    lines = dict(zip(*figure.axes[0].get_legend_handles_labels()[::-1], strict=True))
    for first, second in itertools.combinations(labels.values(), 2):
        a, b = lines[first], lines[second]
        assert (a.get_marker(), a.get_fillstyle()) != (b.get_marker(), b.get_fillstyle())
        assert np.linalg.norm(np.subtract(to_rgb(a.get_color()), to_rgb(b.get_color()))) > 0.15
    assert figure.legends[0].get_window_extent().width < figure.bbox.width


def test_a_sweep_without_a_lambda_is_one_line(tmp_path):
    axes = draw(tmp_path, {"mine": "Mine"}).axes[0]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[0.9, 0.9], [0.7, 0.84]])
    assert axes.lines[0].is_dashed()


def test_the_style_follows_the_config(tmp_path):
    assert "Upper left" in draw(tmp_path, {"raw": "Raw"}).get_suptitle()
    figure = draw(tmp_path, {"raw": "Raw"}, width=3.25, font="serif", font_size=7, titles=False)
    label = figure.axes[0].xaxis.label
    assert (figure.get_figwidth(), figure.get_suptitle()) == (3.25, "")
    assert (label.get_family(), label.get_size()) == (["serif"], pytest.approx(7))
    assert "Predicting income on Adult. Upper left" in (tmp_path / "fronts.tex").read_text()
    with pytest.raises(ValueError, match="figures.font: no font 'Tims'"):
        draw(tmp_path, {"raw": "Raw"}, font="Tims")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_table_and_a_figure_compile_whatever_the_labels(tmp_path):
    labels = {"a": r"_$\undefined{#50% & 你$", "b": "".join(LATEX), "c": SETTABLE}
    figure = draw(tmp_path, dict(list(labels.items())[:1]))
    assert r"\undefined" in figure.legends[0].texts[0].get_text()
    published = pd.read_csv(ROOT / "workflow/resources/published.csv")
    paths = [tmp_path / f"table1.{end}" for end in ("csv", "md", "tex", "json")]
    names = Names(labels, {"adult": labels["a"]})
    write_table(
        OUTPUTS["table1"].table, points_of(labels), {"adult": [*labels]}, names, published, paths
    )

    def compiles(text):
        (tmp_path / "paper.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
            rf"\input{{table1}}\input{{fronts}}{text}\end{{document}}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert not compiles(labels["a"])
    assert compiles("")
    assert all(
        f"{{{one}}}" in (tmp_path / "paper.aux").read_text() for one in ("tab:table1", "fig:fronts")
    )
