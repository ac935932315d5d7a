"""Figure 5: the trade-off between the target and the sensitive attribute."""

import json

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairrep.report.figures.lines import draw_means
from fairrep.report.style import GUIDE, Drawing, look_of, mark_not_run, new_figure
from fairrep.studies.names import method_name, study_name
from fairrep.studies.results import Plan, sweep_summary


def draw(points: pd.DataFrame, plan: Plan) -> Drawing:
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
            draw_means(axes, lines, metric, "target_accuracy", method, name)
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
