"""Sweeps as lines through their means."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from fairrep.report.style import look_of


def draw_means(
    axes: Axes, summary: pd.DataFrame, x: str, y: str, method: str, label: str | None, **look: Any
) -> None:
    """A line through the means of each setting, in order of λ, with the spread over seeds."""
    for _, family in summary.groupby("setting", sort=False):
        means, spreads = (
            family.pivot(index="lam", columns="metric", values=name) for name in ("mean", "sd")
        )
        shown = means[x].notna() & means[y].notna()
        style = look_of(method) | {"linewidth": 1.2 * (shown.sum() > 1)} | look
        axes.plot(means.loc[shown, x], means.loc[shown, y], label=label, **style)
        errors = spreads[shown].astype(float).fillna(0)
        axes.errorbar(
            *(means.loc[shown, x], means.loc[shown, y], errors[y], errors[x]),
            fmt="none",
            ecolor=style["color"],
            elinewidth=0.7,
            alpha=0.6,
        )
