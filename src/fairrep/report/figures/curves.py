"""Validation scores along the training of the FairGAN papers' own losses."""

from collections.abc import Iterable, Sequence

import pandas as pd
from matplotlib.axes import Axes

from fairrep.core.files import PathLike
from fairrep.report.figures.drawing import Drawing
from fairrep.report.figures.histograms import LEVELS
from fairrep.report.style import Style, mark_not_run, new_figure
from fairrep.studies.fairgan.files import read_runs
from fairrep.studies.names import method_name, study_name

MEASURES = {
    "target_balanced_accuracy": "Balanced accuracy",
    "worst_column_distance": "Worst column",
    "d2_balanced_accuracy": "D2's balanced accuracy",
    "label_parity_gap": "Label gap",
}
PANELS = 3  # a data set has one of the last two measures


def draw(files: Iterable[PathLike], runs: Sequence[str], style: Style) -> Drawing:
    """`files` are the curves of those of `runs` whose data could be had."""
    tables = read_runs(files)
    figure, panels = new_figure(len(runs), PANELS, (3.0, 1.8), style)
    for number, run in enumerate(runs):
        row = panels[PANELS * number : PANELS * (number + 1)]
        if run not in tables:
            for axes in row:
                axes.set_title(study_name(run))
                mark_not_run(axes)
            continue
        for axes, metric in zip(
            row, [name for name in MEASURES if name in tables[run]], strict=True
        ):
            axes.set_title(f"{study_name(run)}: {MEASURES[metric]}")
            _draw_curves(axes, tables[run].dropna(subset=metric), metric)
    for axes in panels[-PANELS:]:
        axes.set_xlabel("Steps")
    drawn = [table.assign(dataset=run) for run, table in tables.items()]
    return Drawing(
        figure,
        pd.concat(drawn) if drawn else pd.DataFrame(columns=["dataset"]),
        "Validation rows of the stand-in data sets, at the tuned settings. Solid: the mean and "
        "range of the seeds. Dashed: the first seed, given twice the steps. A converged run's two "
        "dots are level.",
    )


def _draw_curves(axes: Axes, curves: pd.DataFrame, metric: str) -> None:
    for method, _, colour, marker in LEVELS:
        for steps, rows in curves[curves["method"] == method].groupby("steps"):
            values = rows.groupby("step")[metric]
            look = {"color": colour, "marker": marker, "markersize": 5, "markevery": [-1]}
            if steps == curves["steps"].min():
                mean = values.mean()
                axes.fill_between(
                    mean.index, values.min(), values.max(), color=colour, alpha=0.2, lw=0
                )
                axes.plot(mean, label=method_name(method), **look)
            else:
                axes.plot(values.mean(), linestyle="--", linewidth=0.9, **look)
    axes.set_xlim(left=0)
