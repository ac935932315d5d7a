"""The look of every figure, and how one is saved."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fairrep.core.files import PathLike, atomic, write_csv
from fairrep.studies.names import METHODS

PALETTE = sns.color_palette("colorblind")
# Shape carries the method too, for readers who cannot tell the colours apart.
COLOURS = ["black", PALETTE[7], "#6b5d00", *(PALETTE[index] for index in (5, 6, 4, 9, 1, 0, 3, 2))]
MARKERS = ["*", "P", "v", "<", ">", "h", "^", "p", "o", "s", "D"]
GUIDE: dict[str, Any] = {"color": "0.35", "linewidth": 0.9, "zorder": 1}

Drawing = tuple[Figure, pd.DataFrame]  # a figure, and the numbers in it


def look_of(method: str) -> dict[str, Any]:
    index = list(METHODS).index(method) if method in METHODS else 1 + sum(method.encode()) % 7
    size = 9 if MARKERS[index] == "*" else 4.5
    return {"color": COLOURS[index], "marker": MARKERS[index], "markersize": size}


def new_figure(
    rows: int, columns: int, size: tuple[float, float] = (3.4, 3.0)
) -> tuple[Figure, list[Axes]]:
    sns.set_theme("paper", "whitegrid", rc={"grid.color": "0.92", "pdf.fonttype": 42})
    figure = Figure(figsize=(size[0] * columns, size[1] * rows + 0.5), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def mark_not_run(axes: Axes) -> None:
    axes.text(0.5, 0.5, "not run: data missing", ha="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def save_figure(figure: Figure, drawn: pd.DataFrame, paths: Sequence[PathLike]) -> None:
    """Add one legend for all panels, then write the PDF, PNG and CSV `paths`, in that order."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        columns = min(len(entries), int(figure.get_figwidth() / 1.6))
        figure.legend(
            entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
        )
    with atomic(paths[0]) as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})
    with atomic(paths[1]) as scratch:
        figure.savefig(scratch, dpi=150)
    write_csv(paths[2], drawn)
