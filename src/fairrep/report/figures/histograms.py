"""Real against generated columns, as the FairGAN paper judged realism."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fairrep.core.files import PathLike
from fairrep.report.figures.drawing import Drawing
from fairrep.report.style import PALETTE, Style, mark_not_run, new_figure
from fairrep.studies.names import method_name, study_name

MOST_COLUMNS = 10
MOST_BINS = 16
LOOKS = {
    "classifier-only": (PALETTE[1], "x"),
    "realism": (PALETTE[0], "o"),
    "fair": (PALETTE[2], "D"),
    "gan": (PALETTE[4], "^"),
    "fairgan": (PALETTE[3], "s"),
}


def draw(files: Iterable[PathLike], runs: Sequence[str], style: Style) -> Drawing:
    """`files` are the `RUN/histograms.csv` of those of `runs` whose data could be had."""
    tables = {
        Path(file).parent.name: pd.read_csv(file, dtype={"bin": str}, keep_default_na=False)
        for file in files
    }
    columns = style.columns(MOST_COLUMNS, least_width=1.9)
    cells: list[tuple[str, str | None] | None] = []
    for run in runs:
        names = tables[run]["column"].unique() if run in tables else [None]
        # A data set starts a row of its own unless it fits in what is left of this one.
        if len(names) > (left := -len(cells) % columns):
            cells += [None] * left
        cells += [(run, name) for name in names]
    figure, panels = new_figure(math.ceil(len(cells) / columns), columns, (1.9, 2.0), style)
    for axes, cell in zip(panels, cells + [None] * columns, strict=False):
        if cell is None:
            axes.remove()
            continue
        run, name = cell
        axes.set_title(f"{study_name(run)}\n{name or ''}", parse_math=False)
        if name is None:
            mark_not_run(axes)
        else:
            _draw_column(axes, tables[run][tables[run]["column"] == name])
    drawn = [table.assign(dataset=run) for run, table in tables.items()]
    return Drawing(
        figure,
        pd.concat(drawn) if drawn else pd.DataFrame(columns=["dataset"]),
        "Share of rows per value, first seed. The data sets are stand-ins for the paper's.",
    )


def _draw_column(axes: Axes, shares: pd.DataFrame) -> None:
    real = shares[shares["method"] == "real"]
    real = real.loc[real["share"].nlargest(MOST_BINS).index.sort_values()]
    sns.barplot(
        real, x="bin", y="share", color="0.8", ax=axes, label=method_name("real"), legend=False
    )
    methods = shares[shares["method"] != "real"].groupby("method", sort=False)
    for number, (method, rows) in enumerate(methods):
        colour, marker = LOOKS[method]
        heights = rows.set_index("bin")["share"][real["bin"]].to_numpy()
        places = np.arange(len(real)) + 0.25 * (number - (len(methods) - 1) / 2)
        axes.plot(
            places,
            heights,
            marker,
            color=colour,
            markersize=3,
            alpha=0.85,
            label=method_name(method),
        )
    labels = [label if len(label) <= 13 else f"{label[:12]}…" for label in real["bin"]]
    axes.set_xticks(range(len(real)), labels, rotation=90, fontsize="x-small", parse_math=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="", ylabel="")
