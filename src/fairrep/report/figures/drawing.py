"""What a figure's module returns, and how that is saved."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fairrep.core.files import PathLike, atomic, write_csv, write_text
from fairrep.report.markup import latex_figure
from fairrep.report.style import Style

CHARACTERS_PER_INCH = 12


@dataclass
class Drawing:
    figure: Figure
    drawn: pd.DataFrame  # the numbers in it
    title: str  # how to read it; the caption repeats this
    data: str = ""  # the caption's first sentence


def save_drawing(drawing: Drawing, style: Style, paths: Sequence[PathLike]) -> None:
    """Add title and legend, and write the PDF, PNG, CSV and LaTeX `paths`, in that order."""
    figure = drawing.figure
    added = _add_legend(figure)
    if style.titles:
        characters = int(figure.get_figwidth() * CHARACTERS_PER_INCH / style.scale)
        title = "\n".join(textwrap.fill(line, characters) for line in drawing.title.splitlines())
        added += figure.suptitle(title).get_window_extent().height
    # The panels keep their height, however long the legend is.
    figure.set_figheight(figure.get_figheight() + added / figure.dpi)
    with atomic(paths[0]) as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})
    with atomic(paths[1]) as scratch:
        figure.savefig(scratch, dpi=max(150, 1200 / figure.get_figwidth()))
    write_csv(paths[2], drawing.drawn)
    write_text(paths[3], latex_figure(Path(paths[0]), f"{drawing.data} {drawing.title}".strip()))


def _add_legend(figure: Figure) -> float:
    """One for all panels, in as few rows as fit. Returns its height in pixels."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    # Methods before guides, which have no marker.
    labels = sorted(entries, key=lambda label: not _has_marker(entries[label]))
    handles = [entries[label] for label in labels]
    for rows in range(1, len(labels) + 1):
        columns = math.ceil(len(labels) / rows)
        legend = figure.legend(
            handles, labels, loc="outside lower center", ncols=columns, frameon=False
        )
        extent = legend.get_window_extent()
        if extent.width < 0.98 * figure.bbox.width or columns == 1:
            return extent.height
        legend.remove()
    return 0


def _has_marker(handle: object) -> bool:
    return isinstance(handle, Line2D) and handle.get_marker() != "None"
