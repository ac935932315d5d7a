"""Figure 4: the Gaussian mixture, and its linear embedding as λ grows."""

import math

import numpy as np
import pandas as pd
import seaborn as sns

from fairrep.report.figures.drawing import Drawing
from fairrep.report.style import PALETTE, Style, new_figure

PREFIX = "z_lam_"


def draw(drawn: pd.DataFrame, style: Style) -> Drawing:
    """`drawn` has each point's place, shape and colour, and a column of z for each λ."""
    lams = [name.removeprefix(PREFIX) for name in drawn if name.startswith(PREFIX)]
    columns = style.columns(1 + len(lams), least_width=1.5)
    rows = math.ceil((1 + len(lams)) / columns)
    figure, (data_axes, *panels) = new_figure(rows, columns, (2.2, 2.2), style)
    while len(panels) > len(lams):
        panels.pop().remove()
    groups = drawn.groupby(["shape", "colour"])
    random = np.random.default_rng(0)
    for row, ((shape, colour), group) in enumerate(groups):
        look = {"color": PALETTE[colour], "marker": "o^"[shape], "s": 14, "linewidth": 0}
        label = f"shape {shape} (target), colour {colour} (hidden)"
        sns.scatterplot(group, x="x1", y="x2", ax=data_axes, label=label, legend=False, **look)
        jitter = row + random.uniform(-0.3, 0.3, len(group))
        for axes, lam in zip(panels, lams, strict=True):
            z = group[PREFIX + lam]
            sns.scatterplot(x=z, y=jitter, ax=axes, alpha=0.7, **look)
            axes.vlines(z.mean(), row - 0.42, row + 0.42, color="black", linewidth=1.2)
            axes.set(title=f"λ = {lam}", xlabel="z (bar: group mean)", yticks=[], xlim=(-3.5, 3.5))
    data_axes.set(title="Test points", xlabel="$x_1$", ylabel="$x_2$")
    title = "The Gaussians' test points, and their embedding by Linear-SARL as λ grows, first seed."
    return Drawing(figure, drawn, title)
