"""Real against generated columns, as the FairGAN paper judged realism."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairrep.core.files import PathLike
from fairrep.report.figures.drawing import Drawing
from fairrep.report.style import PALETTE, Style, mark_not_run, new_figure
from fairrep.studies.fairgan.files import read_runs
from fairrep.studies.names import method_name, study_name

SHOWN_COLUMNS = 2  # of each data set
MOST_BINS = 13
LONGEST_LABEL = 18
# Each level as published, and ours, with their look.
LEVELS = [
    ("fairgan-paper", "fairgan", PALETTE[3], "s"),
    ("realism-paper", "realism", PALETTE[0], "o"),
    ("fair-paper", "fair", PALETTE[2], "D"),
]


def draw(files: Iterable[PathLike], runs: Sequence[str], style: Style) -> Drawing:
    """`files` are the histograms of those of `runs` whose data could be had."""
    tables = read_runs(files, dtype={"bin": str}, keep_default_na=False)
    columns = style.columns(SHOWN_COLUMNS, least_width=3)
    rows = math.ceil(SHOWN_COLUMNS * len(runs) / columns)
    figure, panels = new_figure(rows, columns, (4.4, 2.2), style)
    for number, run in enumerate(runs):
        names = _least_realistic(tables[run]) if run in tables else []
        for place in range(SHOWN_COLUMNS):
            axes = panels[SHOWN_COLUMNS * number + place]
            if place < len(names):
                axes.set_title(f"{study_name(run)}: {names[place]}", parse_math=False)
                _draw_column(axes, tables[run][tables[run]["column"] == names[place]])
            elif names:
                axes.remove()
            else:
                axes.set_title(study_name(run))
                mark_not_run(axes)
    drawn = [table.assign(dataset=run) for run, table in tables.items()]
    return Drawing(
        figure,
        pd.concat(drawn) if drawn else pd.DataFrame(columns=["dataset"]),
        "Each stand-in data set's two least realistic columns under the papers' losses, first "
        "seed. A realistic generator's markers sit on the tops of the bars.",
    )


def _least_realistic(shares: pd.DataFrame) -> list[str]:
    """The columns, by how far the furthest published level is from the real histogram."""
    wide = shares.pivot_table(index=["column", "bin"], columns="method", values="share")
    published = wide.filter(items=[level[0] for level in LEVELS])
    distances = published.sub(wide["real"], axis=0).abs().groupby("column").sum().max(axis=1)
    return list(distances.sort_values(ascending=False).index)


def _draw_column(axes: Axes, shares: pd.DataFrame) -> None:
    heights = shares.pivot_table(index="bin", columns="method", values="share", sort=False)
    heights = heights[heights["real"].rank(ascending=False, method="first") <= MOST_BINS]
    places = np.arange(len(heights))
    axes.bar(places, heights["real"], 0.85, color="0.85", label=method_name("real"))
    looks = [
        (method, {"color": colour, "marker": marker, "fillstyle": fill})
        for published, ours, colour, marker in LEVELS
        for method, fill in [(published, "full"), (ours, "none")]
        if method in heights
    ]
    for number, (method, look) in enumerate(looks):
        shift = 0.2 * (number - (len(looks) - 1) / 2)
        label = method_name(method)
        axes.plot(
            places + shift,
            heights[method],
            linestyle="",
            markersize=4,
            label=label,
            clip_on=False,
            **look,
        )
    labels = [
        label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
        for label in heights.index
    ]
    crowded = len(labels) * max(map(len, labels)) > 40
    angle, side = (30, "right") if crowded else (0, "center")
    axes.set_xticks(places, labels, rotation=angle, ha=side, parse_math=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=5)
    axes.xaxis.grid(visible=False)
    axes.set_ylabel("Share of rows")
