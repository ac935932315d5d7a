"""SARL's path between its bounds."""

import pandas as pd

from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Drawing, look_of, mark_not_run, new_figure
from fairrep.studies.names import method_name, study_name
from fairrep.studies.results import Plan, sweep_summary

BOUNDS = ["gamma_min", "gamma_max", "alpha_min", "alpha_max"]


def draw(points: pd.DataFrame, plan: Plan) -> Drawing:
    """J_y against J_s along each path, inside the box that its bounds span."""
    figure, panels = new_figure(1, len(plan))
    first = points[points["seed"] == points.groupby("dataset")["seed"].transform("first")]
    drawn = sweep_summary(first.assign(status="ok"), ["j_y", "j_s", *BOUNDS])
    for axes, study in zip(panels, plan, strict=True):
        axes.set(
            title=study_name(study),
            xlabel="Adversary's loss $J_s$ (higher hides more)",
            ylabel="Target's loss $J_y$",
        )
        for method, summary in drawn[drawn["dataset"] == study].groupby("method", sort=False):
            draw_means(axes, summary, "j_s", "j_y", method, method_name(method))
            low, high, left, right = summary.groupby("metric")["mean"].first()[BOUNDS]
            axes.plot(
                [left, right, right, left, left],
                [low, low, high, high, low],
                linestyle="--",
                label=f"Bounds, {method_name(method)}",
                **GUIDE | {"color": look_of(method)["color"]},
            )
        if not axes.lines:
            mark_not_run(axes)
    figure.suptitle("Training losses from λ = 0 (lower left) to λ = 1 (upper right), first seed")
    return figure, drawn
