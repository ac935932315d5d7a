"""Figure 5: the trade-off between the target and the sensitive attribute."""

import json

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.ticker import PercentFormatter

from fairrep.report.captions import spread
from fairrep.report.figures.drawing import Drawing
from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Style, mark_not_run, new_figure
from fairrep.studies.names import study_name
from fairrep.studies.results import Plan, sweep_summary

LABELLED = {"kernel-sarl": ((-6, 4), "right"), "linear-sarl": ((4, -10), "left")}
LABEL_ROOM = 0.09, 0.06  # shares of a panel's width and height


def draw(points: pd.DataFrame, plan: Plan, style: Style) -> Drawing:
    """Target against adversary over λ, under the paper's protocol and under the audit."""
    (study,) = plan
    metrics = ["target_accuracy", "adversary_accuracy", "attacker_balanced_accuracy"]
    drawn = sweep_summary(points, [*metrics, "attacker_auc"])
    titles = {"Paper protocol": "Adversary's accuracy"}
    if "attacker_auc" in points:
        titles["Audit"] = "Strongest attacker's accuracy"
    columns = style.columns(len(titles), least_width=2.4)
    size = (4.4 if len(titles) > 1 else 6.4, 3.8)
    figure, panels = new_figure(len(titles) // columns, columns, size, style)
    for axes, metric, (title, label) in zip(panels, metrics[1:], titles.items(), strict=False):
        axes.set(title=title, xlabel=label, ylabel="Target accuracy")
        if metric not in points or points[metric].isna().all():
            mark_not_run(axes)
            continue
        for method, summary in drawn.groupby("method", sort=False):
            lines, name = _as_lines(summary, style.label(method))
            draw_means(axes, lines, metric, "target_accuracy", name, style.look(method))
        _draw_collapsed(axes, points, metric, style)
        chance = points["balanced_chance"].mean()
        axes.axvline(chance, linestyle="--", label="Chance", **GUIDE)
        if study.startswith("cifar100"):
            # The fine label fixes the coarse one: guessing within the predicted class gets this.
            share = chance / points["target_majority_rate"].mean()
            axes.plot([0, share], [0, 1], linestyle=":", label="Floor of nested labels", **GUIDE)
            axes.set_ylim(0, 0.9)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for other in panels[1:]:
        other.sharey(panels[0])
        other.sharex(panels[0])
    panels[0].autoscale(axis="x")
    for axes, metric in zip(panels, metrics[1:], strict=False):
        _label_lams(axes, drawn, metric, style)
    title = f"{_title(study, points)}\nEach point is one setting, {spread(drawn)}. Numbers are λ."
    return Drawing(figure, drawn, title)


def _title(study: str, points: pd.DataFrame) -> str:
    if not study.startswith("cifar100"):
        return f"{study_name(study)}: shape kept, colour hidden."
    end_to_end = points["setting"].str.contains("resnet18").any()
    inputs = "ML-ARL and MaxEnt-ARL end to end, the rest" if end_to_end else "All methods"
    return f"CIFAR-100: coarse label kept, fine label hidden. {inputs} on ResNet-110 features."


def _as_lines(summary: pd.DataFrame, label: str) -> tuple[pd.DataFrame, str]:
    """A sweep and its label. Where the size is swept too, a line joins the sizes of one λ."""
    sizes = summary["setting"].map(lambda setting: json.loads(setting).get("n_components", 0))
    sizes = pd.to_numeric(sizes, errors="coerce").fillna(0)  # a user's method may have "auto"
    lines = summary.assign(setting=summary["lam"], lam=sizes)
    if sizes.nunique() == 1 or lines.duplicated(["setting", "lam", "metric"]).any():
        return summary, label
    return lines, f"{label}, sizes {sizes.min():g} to {sizes.max():g}"


def _label_lams(axes: Axes, drawn: pd.DataFrame, metric: str, style: Style) -> None:
    """λ beside SARL's points, the ends first, leaving out labels that would collide."""
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    for method, (offset, side) in LABELLED.items():
        rows = drawn[drawn["method"] == method]
        means = rows.pivot(index=["lam", "setting"], columns="metric", values="mean")
        means = means.reindex(columns=[metric, "target_accuracy"]).dropna()
        points = [(lam, place.to_numpy(float)) for (lam, _), place in means.iterrows()]
        taken: list[np.ndarray] = []
        for lam, place in [*points[:1], *points[:0:-1]]:
            share = place / np.ptp(limits, axis=1)
            if all((abs(share - other) > LABEL_ROOM).any() for other in taken):
                taken.append(share)
                axes.annotate(
                    f"{lam:g}",
                    (place[0], place[1]),
                    offset,
                    textcoords="offset points",
                    ha=side,
                    color=style.look(method)["color"],
                    fontsize="small",
                    path_effects=[withStroke(linewidth=2, foreground="white")],
                )


def _draw_collapsed(axes: Axes, points: pd.DataFrame, metric: str, style: Style) -> None:
    collapsed = points[points["status"] == "collapsed"].dropna(subset=metric)
    if not collapsed.empty:
        colours = [style.look(method)["color"] for method in collapsed["method"]]
        axes.scatter(collapsed[metric], collapsed["target_accuracy"], 16, colours, marker="x")
        axes.scatter([], [], 16, "0.35", marker="x", label="Collapsed run")
