"""Sweeps as lines through their means."""

import json
from typing import Any

import pandas as pd
from matplotlib.axes import Axes


def draw_means(
    axes: Axes, summary: pd.DataFrame, x: str, y: str, label: str | None, look: dict[str, Any]
) -> None:
    """A line through the means of each setting, in order of λ, with the spread over seeds."""
    if summary["lam"].nunique() == 1:
        summary = _along_longest_list(summary)
    for _, family in summary.groupby("setting", sort=False):
        means, spreads = (
            family.pivot(index="lam", columns="metric", values=name) for name in ("mean", "sd")
        )
        shown = means[x].notna() & means[y].notna()
        if not shown.any():
            continue
        axes.plot(means.loc[shown, x], means.loc[shown, y], label=label, linewidth=1.2, **look)
        errors = spreads[shown].astype(float).fillna(0)
        axes.errorbar(
            *(means.loc[shown, x], means.loc[shown, y], errors[y], errors[x]),
            fmt="none",
            ecolor=look["color"],
            elinewidth=0.7,
            alpha=0.6,
        )


def _along_longest_list(summary: pd.DataFrame) -> pd.DataFrame:
    """Without a λ, a line follows the setting with most values, in the config's order."""
    settings = pd.DataFrame([json.loads(text) for text in summary["setting"]], dtype=object).map(
        repr
    )
    if settings.empty:
        return summary
    longest = settings.nunique().idxmax()
    lines = [repr(row) for row in settings.drop(columns=longest).to_numpy().tolist()]
    return summary.assign(setting=lines, lam=pd.factorize(settings[longest])[0])
