"""All methods against the strongest attacker, a panel per study."""

import math

import pandas as pd

from fairrep.report.captions import data_sentence, spread
from fairrep.report.figures.drawing import Drawing
from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Style, mark_not_run, new_figure
from fairrep.studies.names import study_name
from fairrep.studies.results import Plan, selected_summary, sound, sweep_summary


def draw(points: pd.DataFrame, plan: Plan, style: Style) -> Drawing:
    """Each method's selected point against the strongest attacker, over its audited sweep."""
    columns = style.columns(min(4, len(plan)), least_width=2.6)
    figure, panels = new_figure(
        math.ceil(len(plan) / columns), columns, (max(3.2, 6 / columns), 3.0), style
    )
    metrics = x, y = ["attacker_auc", "target_accuracy"]
    selected = selected_summary(points, plan, [*metrics, "null_auc"]).assign(point="selected")
    first = sound(points[points["seed"] == points.groupby("dataset")["seed"].transform("first")])
    aucs = first.reindex(columns=first.columns.union(metrics)).groupby(["dataset", "method"])[x]
    whole = aucs.transform("count") == aucs.transform("size").clip(lower=2)
    sweeps = sweep_summary(first[whole], metrics).assign(point="sweep, first seed")
    for axes, study in zip(panels, plan, strict=False):
        axes.set(
            title=study_name(study), xlabel="Strongest attacker's AUC", ylabel="Target accuracy"
        )
        if study not in set(points["dataset"]):
            mark_not_run(axes)
            continue
        for method, summary in sweeps[sweeps["dataset"] == study].groupby("method", sort=False):
            faint = style.look(method) | {"alpha": 0.45, "markersize": 2}
            draw_means(axes, summary, x, y, None, faint)
        for method, summary in selected[selected["dataset"] == study].groupby("method", sort=False):
            look = style.look(method)
            look["markersize"] += 2.5 * style.scale
            point = summary.assign(lam=0, setting="{}")
            draw_means(axes, point, x, y, style.label(method), look)
        noise = points.loc[points["dataset"] == study, "null_auc"].mean()
        axes.axvline(0.5, linestyle="--", label="Chance", **GUIDE)
        axes.axvspan(0.5, noise, color="0.88", zorder=0, label="Within noise")
        axes.yaxis.set_major_formatter(lambda value, _: f"{100 * value:.4g}%")
        axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    for unused in panels[len(plan) :]:
        unused.remove()
    title = f"Upper left is best. Large marks: selected points, {spread(selected)}."
    if not sweeps.empty:
        title += "\nFaint lines: audited sweeps, first seed."
    drawn = pd.concat([selected, sweeps], ignore_index=True)
    return Drawing(figure, drawn, title, data_sentence(selected, style.names))
