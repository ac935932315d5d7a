"""Figure 4: the Gaussian mixture, and its linear embedding as λ grows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns

from fairrep.core.files import PathLike
from fairrep.core.splits import Split
from fairrep.encoders.sarl.estimator import SARL
from fairrep.report.style import PALETTE, new_figure, save_figure

LAMS = (0, 0.25, 0.5, 1)


def draw_projections(split: Split, paths: Sequence[PathLike]) -> None:
    train, test = split.train, split.parts["test"]
    path = SARL(0.0).fit(train.x, train.y.for_fit(), sensitive_features=train.s.for_fit())
    drawn = pd.DataFrame(test.x, columns=["x1", "x2", "x3"]).assign(
        shape=test.y.for_fit(), colour=test.s.for_fit()
    )
    for lam in LAMS:
        drawn[f"z_lam_{lam}"] = path.at(lam).transform(test.x)[:, 0]
    figure, (data_axes, *panels) = new_figure(1, 1 + len(LAMS), (2.2, 2.2))
    groups = drawn.groupby(["shape", "colour"])
    random = np.random.default_rng(0)
    for row, ((shape, colour), group) in enumerate(groups):
        look = {"color": PALETTE[colour], "marker": "o^"[shape], "s": 14, "linewidth": 0}
        label = f"shape {shape} (target), colour {colour} (hidden)"
        sns.scatterplot(group, x="x1", y="x2", ax=data_axes, label=label, legend=False, **look)
        jitter = row + random.uniform(-0.3, 0.3, len(group))
        for axes, lam in zip(panels, LAMS, strict=True):
            z = group[f"z_lam_{lam}"]
            sns.scatterplot(x=z, y=jitter, ax=axes, alpha=0.7, **look)
            axes.vlines(z.mean(), row - 0.42, row + 0.42, color="black", linewidth=1.2)
            axes.set(title=f"λ = {lam}", xlabel="z (bar: group mean)", yticks=[], xlim=(-3.5, 3.5))
    data_axes.set(title="Test points", xlabel="$x_1$", ylabel="$x_2$")
    save_figure(figure, drawn, paths)
