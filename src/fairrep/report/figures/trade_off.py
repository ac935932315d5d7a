"""Figure 5: the trade-off between the target and the sensitive attribute."""

import json

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairrep.report.captions import spread
from fairrep.report.figures.drawing import Drawing
from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Style, mark_not_run, new_figure
from fairrep.studies.names import study_name
from fairrep.studies.results import Plan, sweep_summary


def draw(points: pd.DataFrame, plan: Plan, style: Style) -> Drawing:
    """Target against adversary over λ, under the paper's protocol and under the audit."""
    (study,) = plan
    columns = style.columns(2, least_width=2.4)
    figure, panels = new_figure(2 // columns, columns, (3.9, 3.3), style)
    metrics = ["target_accuracy", "adversary_accuracy", "attacker_balanced_accuracy"]
    drawn = sweep_summary(points, [*metrics, "attacker_auc"])
    titles = {"Paper protocol": "Adversary's accuracy", "Audit": "Strongest attacker's accuracy"}
    for axes, metric, (title, label) in zip(panels, metrics[1:], titles.items(), strict=True):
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
    title = f"{_title(study, points)}\nEach point is one setting, {spread(drawn)}."
    return Drawing(figure, drawn, title)


def _title(study: str, points: pd.DataFrame) -> str:
    if study != "cifar100":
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


def _draw_collapsed(axes: Axes, points: pd.DataFrame, metric: str, style: Style) -> None:
    collapsed = points[points["status"] == "collapsed"].dropna(subset=metric)
    if not collapsed.empty:
        colours = [style.look(method)["color"] for method in collapsed["method"]]
        axes.scatter(collapsed[metric], collapsed["target_accuracy"], 16, colours, marker="x")
        axes.scatter([], [], 16, "0.35", marker="x", label="Collapsed run")
