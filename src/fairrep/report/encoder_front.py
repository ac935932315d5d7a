"""The trade-off among a fit's candidates."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fairrep.encoders.assessment import Assessment, Point

BLUE, GREY = "#0b5d9b", "0.45"


def point_name(point: Point) -> str:
    if "lam" in point.settings:
        return f"λ = {point.settings['lam']:g}"
    levels, balance = point.settings["levels"], point.settings["balance"]
    return f"{levels} levels" + ("" if balance == 1 else f" at a balance of {balance:g}")


def draw_front(found: Assessment, path: Path) -> None:
    """Points are numbered as in the report's table."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(0.5, found.verdict.budget, color="0.92", label="Within the budget")
    series: dict[str, list[Point]] = {}
    for number, point in enumerate(found.front, 1):
        settings = point.settings
        name = "Fully balanced, by levels" if "levels" in settings else "By λ"
        if settings.get("balance", 1) < 1:
            name = f"{settings['levels']} levels, less balanced"
        series.setdefault(name, []).append(point)
        place = point.bound, point.gain
        axes.annotate(str(number), place, (7, -9), textcoords="offset points", fontsize=9)
    for (name, points), look in zip(
        series.items(), ["o-", "s--", "^:", "v-."] * len(series), strict=False
    ):
        places = zip(*((point.bound, point.gain) for point in points), strict=True)
        axes.plot(*places, look, color=BLUE if look == "o-" else GREY, markersize=5, label=name)
    label = "Chosen" if found.verdict.met else "Tried"
    chosen = found.chosen.bound, found.chosen.gain
    axes.plot(*chosen, "o", markersize=12, color="black", fillstyle="none", label=label)
    axes.set(
        title="Upper left is best",
        xlabel="Budget needed: AUC on the worst group",
        ylabel="Share of the target's variance explained",
    )
    axes.set_xlim(left=0.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(framealpha=1, edgecolor="0.8")
    figure.savefig(path, dpi=120)
