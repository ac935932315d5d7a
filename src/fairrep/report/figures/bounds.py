"""SARL's path between its bounds."""

import math

import pandas as pd

from fairrep.report.captions import data_sentence
from fairrep.report.figures.drawing import Drawing
from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Style, mark_not_run, new_figure
from fairrep.studies.names import study_name
from fairrep.studies.results import Plan, sweep_summary

BOUNDS = ["lemma_gamma_min", "lemma_gamma_max", "lemma_alpha_min", "lemma_alpha_max"]


def draw(points: pd.DataFrame, plan: Plan, style: Style) -> Drawing:
    """J_y against J_s along each path, and the box that Lemma 4 gives the linear encoder."""
    columns = style.columns(len(plan), least_width=3)
    figure, panels = new_figure(math.ceil(len(plan) / columns), columns, style=style)
    first = points[points["seed"] == points.groupby("dataset")["seed"].transform("first")]
    drawn = sweep_summary(first.assign(status="ok"), ["j_y", "j_s", *BOUNDS])
    for axes, study in zip(panels, plan, strict=False):
        axes.set(
            title=study_name(study),
            xlabel="Adversary's loss $J_s$ (higher hides more)",
            ylabel="Target's loss $J_y$",
        )
        for method, summary in drawn[drawn["dataset"] == study].groupby("method", sort=False):
            draw_means(axes, summary, "j_s", "j_y", style.label(method), style.look(method))
            low, high, left, right = summary.groupby("metric")["mean"].first()[BOUNDS]
            if pd.isna(low):
                continue
            axes.plot(
                [left, right, right, left, left],
                [low, low, high, high, low],
                linestyle="--",
                label=f"Lemma 4, {style.label(method)}",
                **GUIDE | {"color": style.look(method)["color"]},
            )
        if not axes.lines:
            mark_not_run(axes)
    for unused in panels[len(plan) :]:
        unused.remove()
    title = "Training losses from λ = 0 (lower left) to λ = 1 (upper right), first seed."
    return Drawing(figure, drawn, title, data_sentence(drawn, style.names))
