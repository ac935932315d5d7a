"""All methods against the strongest attacker, a panel per study."""

import math

import pandas as pd

from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Drawing, look_of, mark_not_run, new_figure
from fairrep.studies.names import method_name, study_name
from fairrep.studies.results import Plan, selected_summary, sound, sweep_summary


def draw(points: pd.DataFrame, plan: Plan) -> Drawing:
    """Each method's selected point against the strongest attacker, over its audited sweep."""
    columns = min(4, len(plan))
    figure, panels = new_figure(
        math.ceil(len(plan) / columns), columns, (3.2 if columns > 1 else 6, 3.0)
    )
    metrics = x, y = ["attacker_auc", "target_accuracy"]
    selected = selected_summary(points, plan, [*metrics, "null_auc"]).assign(point="selected")
    first = sound(points[points["seed"] == points.groupby("dataset")["seed"].transform("first")])
    aucs = first.reindex(columns=first.columns.union(metrics)).groupby(["dataset", "method"])[x]
    whole = aucs.transform("count") == aucs.transform("size").clip(lower=3)
    sweeps = sweep_summary(first[whole], metrics).assign(point="sweep, first seed")
    for axes, study in zip(panels, plan, strict=False):
        axes.set(
            title=study_name(study), xlabel="Strongest attacker's AUC", ylabel="Target accuracy"
        )
        if study not in set(points["dataset"]):
            mark_not_run(axes)
            continue
        for method, summary in sweeps[sweeps["dataset"] == study].groupby("method", sort=False):
            draw_means(axes, summary, x, y, method, None, alpha=0.35, markersize=2)
        for method, summary in selected[selected["dataset"] == study].groupby("method", sort=False):
            size = look_of(method)["markersize"] + 2.5
            point = summary.assign(lam=0)
            draw_means(axes, point, x, y, method, method_name(method), markersize=size)
        noise = points.loc[points["dataset"] == study, "null_auc"].iloc[0]
        axes.axvline(0.5, linestyle="--", label="Chance", **GUIDE)
        axes.axvspan(0.5, noise, color="0.88", zorder=0, label="Within noise")
        axes.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.4g}%")
        axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    for unused in panels[len(plan) :]:
        unused.remove()
    figure.suptitle(
        "Upper left is best. Large marks: selected points, ± sd over seeds.\n"
        "Faint lines: audited sweeps, first seed."
    )
    return figure, pd.concat([selected, sweeps], ignore_index=True)
