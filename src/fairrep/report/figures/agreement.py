"""Ours against the published values: a row for each number that is counted."""

import pandas as pd
from matplotlib.axes import Axes

from fairrep.report.figures.drawing import Drawing
from fairrep.report.style import GUIDE, PALETTE, Style, mark_not_run, new_figure
from fairrep.studies.choice_notes import PENALTY_OFF
from fairrep.studies.claims.findings import VERDICTS
from fairrep.studies.claims.numbers import COUNTED, VALUES

LOOKS = {
    VERDICTS[True]: (PALETTE[0], "o"),
    VERDICTS[None]: ("0.4", "D"),
    VERDICTS[False]: (PALETTE[3], "X"),
    PENALTY_OFF: (PALETTE[4], "s"),
}


def draw(numbers: pd.DataFrame, style: Style) -> Drawing:
    """`numbers` are the verdicts on the published numbers, in %."""
    drawn = numbers[numbers["Counted"] == COUNTED]
    yale = drawn["dataset"].str.startswith("yaleb")
    columns = style.columns(2, least_width=4.5)
    figure, panels = new_figure(2 // columns, columns, (5.6, 4.6), style)
    tables = {"Table 1: Adult and German": drawn[~yale], "Table 2: Yale B": drawn[yale]}
    for axes, (title, rows) in zip(panels, tables.items(), strict=True):
        axes.set(title=title, xlabel="Ours less published, points")
        if rows.empty:
            mark_not_run(axes)
        else:
            _draw_rows(axes, rows.reset_index(drop=True))
    title = (
        "SARL as published: our values against the paper's (in brackets).\n"
        "95% intervals: thick over seeds, which decides; thin over seeds and test rows."
    )
    return Drawing(figure, drawn, title)


def _draw_rows(axes: Axes, rows: pd.DataFrame) -> None:
    gaps = rows[VALUES].sub(rows["Published"], axis=0)
    width = rows["Tolerance"]
    axes.barh(rows.index, 2 * width, 1, -width, color="0.9", linewidth=0, label="Tolerance")
    axes.axvline(0, **GUIDE)
    for verdict, (colour, marker) in LOOKS.items():
        if len(places := rows.index[rows["Verdict"] == verdict]):
            gap = gaps.loc[places]
            axes.hlines(places, gap["Low"], gap["High"], color=colour, linewidth=0.7)
            axes.hlines(places, gap["Seeds low"], gap["Seeds high"], color=colour, linewidth=2.6)
            axes.plot(gap["Ours"], places, marker, color=colour, label=verdict.capitalize())
    labels = [
        f"{row.Data.split(',')[0]}, {row.Method}, {row.Measure.removesuffix(' accuracy')}"
        f"{', identity hidden' if 'flipped' in row.dataset else ''} ({row.Published:.1f})"
        for row in rows.itertuples()
    ]
    axes.set_yticks(rows.index, [label.removeprefix("Yale B").lstrip(", ") for label in labels])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.use_sticky_edges = False
    axes.grid(axis="y", visible=False)
