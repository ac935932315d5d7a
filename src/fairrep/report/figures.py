"""Figures of the trade-off between the target and the sensitive attribute."""

import json
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fairrep.core.files import PathLike
from fairrep.report.names import method_name, study_name
from fairrep.report.results import Plan, selected_summary, sound, sweep_summary
from fairrep.report.style import GUIDE, look_of, mark_not_run, new_figure, save_figure

BOUNDS = ["gamma_min", "gamma_max", "alpha_min", "alpha_max"]
Drawing = tuple[Figure, pd.DataFrame]


def draw_figure(name: str, points: pd.DataFrame, plan: Plan, paths: Sequence[PathLike]) -> None:
    draw = {"figure5a": _figure5, "figure5b": _figure5, "bounds": _bounds}.get(name, _fronts)
    save_figure(*draw(points, plan), paths)


def _figure5(points: pd.DataFrame, plan: Plan) -> Drawing:
    """Target against adversary over λ, under the paper's protocol and under the audit."""
    (study,) = plan
    figure, panels = new_figure(1, 2, (3.9, 3.5))
    figure.suptitle(_title(study, points))
    metrics = ["target_accuracy", "adversary_accuracy", "attacker_balanced_accuracy"]
    drawn = sweep_summary(points, [*metrics, "attacker_auc"])
    titles = {"Paper protocol": "Adversary's accuracy", "Audit": "Strongest attacker's accuracy"}
    for axes, metric, (title, label) in zip(panels, metrics[1:], titles.items(), strict=True):
        axes.set(title=title, xlabel=label, ylabel="Target accuracy")
        if points.empty:
            mark_not_run(axes)
            continue
        for method, summary in drawn.groupby("method", sort=False):
            lines, name = _as_lines(summary, method)
            _draw_means(axes, lines, metric, "target_accuracy", method, name)
        _draw_collapsed(axes, points, metric)
        chance = points["balanced_chance"].mean()
        axes.axvline(chance, linestyle="--", label="Chance", **GUIDE)
        if study == "cifar100":
            # The fine label fixes the coarse one: guessing within the predicted class gets this.
            share = chance / points["target_majority_rate"].mean()
            axes.plot([0, share], [0, 1], linestyle=":", label="Floor of nested labels", **GUIDE)
            axes.set_ylim(0, 0.9)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panels[1].sharey(panels[0])
    panels[1].sharex(panels[0])
    panels[0].autoscale(axis="x")
    return figure, drawn


def _title(study: str, points: pd.DataFrame) -> str:
    if study != "cifar100":
        return f"{study_name(study)}: shape kept, colour hidden (bars: sd over seeds)"
    end_to_end = points["setting"].str.contains("resnet18").any()
    inputs = "ML-ARL and MaxEnt-ARL end to end, the rest" if end_to_end else "All methods"
    return (
        "CIFAR-100: coarse label kept, fine label hidden (bars: sd over seeds)\n"
        f"{inputs} on ResNet-110 features"
    )


def _bounds(points: pd.DataFrame, plan: Plan) -> Drawing:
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
            _draw_means(axes, summary, "j_s", "j_y", method, method_name(method))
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


def _fronts(points: pd.DataFrame, plan: Plan) -> Drawing:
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
            _draw_means(axes, summary, x, y, method, None, alpha=0.35, markersize=2)
        for method, summary in selected[selected["dataset"] == study].groupby("method", sort=False):
            size = look_of(method)["markersize"] + 2.5
            point = summary.assign(lam=0)
            _draw_means(axes, point, x, y, method, method_name(method), markersize=size)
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


def _draw_means(
    axes: Axes, summary: pd.DataFrame, x: str, y: str, method: str, label: str | None, **look: Any
) -> None:
    """A line through the means of each setting, in order of λ, with the spread over seeds."""
    for _, family in summary.groupby("setting", sort=False):
        means, spreads = (
            family.pivot(index="lam", columns="metric", values=name) for name in ("mean", "sd")
        )
        shown = means[x].notna() & means[y].notna()
        style = look_of(method) | {"linewidth": 1.2 * (shown.sum() > 1)} | look
        axes.plot(means.loc[shown, x], means.loc[shown, y], label=label, **style)
        errors = spreads[shown].astype(float).fillna(0)
        axes.errorbar(
            *(means.loc[shown, x], means.loc[shown, y], errors[y], errors[x]),
            fmt="none",
            ecolor=style["color"],
            elinewidth=0.7,
            alpha=0.6,
        )


def _as_lines(summary: pd.DataFrame, method: str) -> tuple[pd.DataFrame, str]:
    """A sweep and its label. Where the size is swept too, a line joins the sizes of one λ."""
    sizes = summary["setting"].map(lambda setting: json.loads(setting).get("n_components", 0))
    lines = summary.assign(setting=summary["lam"], lam=sizes)
    if sizes.nunique() == 1 or lines.duplicated(["setting", "lam", "metric"]).any():
        return summary, method_name(method)
    return lines, f"{method_name(method)}, sizes {sizes.min()} to {sizes.max()}"


def _draw_collapsed(axes: Axes, points: pd.DataFrame, metric: str) -> None:
    collapsed = points[points["status"] == "collapsed"].dropna(subset=metric)
    if not collapsed.empty:
        colours = [look_of(method)["color"] for method in collapsed["method"]]
        axes.scatter(collapsed[metric], collapsed["target_accuracy"], 16, colours, marker="x")
        axes.scatter([], [], 16, "0.35", marker="x", label="Collapsed run")
