"""The look of every figure, and of each method in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fairrep.studies.names import METHODS, Names

PALETTE = sns.color_palette("colorblind")
# Shape carries the method too, for readers who cannot tell the colours apart.
COLOURS = ["black", PALETTE[7], "#6b5d00", *(PALETTE[index] for index in (5, 6, 4, 9, 1, 0, 3, 2))]
COLOURS += ["#223366", "#ddcc00"]
MARKERS = ["*", "P", "v", "<", ">", "h", "^", "p", "o", "s", "D", "d", "H"]
# For added methods. Each colour is the furthest from all before it, those above included.
ADDED_COLOURS = [
    *("#5500bb", "#22cc00", "#ff0066", "#ff00cc", "#882233", "#2277ff", "#662277", "#99aa11"),
    *("#005555", "#006600", "#bb0077", "#bb55ff", "#ff0022", "#66cc66", "#ff7777", "#22cccc"),
    *("#889955", "#775544", "#aa0000", "#aaaaff"),
]
ADDED_MARKERS = ["X", "o", "s", "^", "D", "v", "P", "<", ">"]
FILLS = ["none", "left", "bottom", "right", "top"]  # built-in methods' markers are full
DASHES = [(4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (2, 2), (5, 1.2, 1, 1.2, 1, 1.2), (1, 3)]
GUIDE: dict[str, Any] = {"color": "0.35", "linewidth": 0.9, "zorder": 1}
FONT_SIZE = 9.6  # of axis labels in seaborn's paper context


@dataclass(frozen=True)
class Style:
    """The config's `figures`, and its names."""

    names: Names = field(default_factory=Names)
    width: float | None = None
    panel_height: float | None = None
    font: str = "sans-serif"
    font_size: float | None = None
    titles: bool = True

    @property
    def scale(self) -> float:
        return (self.font_size or FONT_SIZE) / FONT_SIZE

    def look(self, method: str) -> dict[str, Any]:
        return look_of(method, self.names.labels)

    def label(self, method: str) -> str:
        """As plain text: matplotlib reads $ as maths, and hides a label that starts with _."""
        label = self.names.method(method).replace("$", r"\$")
        return f" {label}" if label.startswith("_") else label

    def columns(self, most: int, least_width: float) -> int:
        """How many panels of `least_width` inches, at the default font size, go side by side."""
        if self.width is None:
            return most
        return max(1, min(most, int(self.width / (least_width * self.scale))))


def look_of(method: str, methods: Iterable[str] = ()) -> dict[str, Any]:
    """An added method's look goes by its place among `methods`, the same in every figure."""
    if method in METHODS:
        index = list(METHODS).index(method)
        size = 9 if MARKERS[index] == "*" else 4.5
        return {"color": COLOURS[index], "marker": MARKERS[index], "markersize": size}
    index = [name for name in [*methods, method] if name not in METHODS].index(method)
    lap, shape = divmod(index, len(ADDED_MARKERS))
    return {
        "color": ADDED_COLOURS[index % len(ADDED_COLOURS)],
        "marker": ADDED_MARKERS[shape],
        "markersize": 5.5,
        "markeredgewidth": 1.2,
        "fillstyle": FILLS[lap % len(FILLS)],
        "linestyle": (0, DASHES[index % len(DASHES)]),
    }


def new_figure(
    rows: int, columns: int, size: tuple[float, float] = (3.4, 3.0), style: Style | None = None
) -> tuple[Figure, list[Axes]]:
    """`size` is that of a panel, unless `style` says otherwise."""
    style = style or Style()
    try:
        font_manager.findfont(
            font_manager.FontProperties(family=[style.font]), fallback_to_default=False
        )
    except ValueError:
        raise ValueError(f"figures.font: no font {style.font!r} is installed") from None
    settings = {"grid.color": "0.92", "pdf.fonttype": 42}
    sns.set_theme("paper", "whitegrid", font=style.font, font_scale=style.scale, rc=settings)
    width = style.width or size[0] * columns
    height = style.panel_height or min(size[1], 1.1 * width / columns)
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def mark_not_run(axes: Axes) -> None:
    axes.text(0.5, 0.5, "not run", ha="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])
