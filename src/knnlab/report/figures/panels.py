"""Figures of many panels, placed by arithmetic, which is several times faster than a solver."""

from collections.abc import Iterable
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from knnlab.report.figures.style import BY_HAND, FOOT, GREY

SMALL, LINE = 8, 0.17  # the size of labels, and the inches that a line of them takes
TITLE = 0.35
ROUND = [1, 2, 5, 10]
PLAIN = FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−"))


def inches(texts: Iterable[str], size: float = SMALL) -> float:
    """The width of the longest text."""
    font = mpl.font_manager.FontProperties(size=size)
    widths = (text_to_path.get_text_width_height_descent(t, font, False)[0] for t in texts)
    return max(widths, default=0) / 72


def blank(width: float, height: float, title: str, caption: str) -> Figure:
    with mpl.rc_context(BY_HAND):
        figure = Figure((max(width, inches([title], 11.5) + 0.3), height), label=caption)
    x, y = 0.12 / figure.get_figwidth(), 1 - 0.12 / height
    # Nothing is bold, because embedding a second font doubles the time that a PDF takes.
    figure.text(x, y, title, size=11.5, va="top")
    return figure


def empty(title: str, reason: str) -> Figure:
    figure = blank(6, 1.1, title, "")
    figure.text(0.02, 0.45, fill(reason, 85), color=GREY, va="center")
    return figure


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes at so many inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    axes = figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )
    axes.tick_params(labelsize=SMALL, length=2.5, color=GREY)
    axes.spines[:].set_color(GREY)
    for axis in axes.xaxis, axes.yaxis:
        axis.set(
            major_locator=MaxNLocator(4, steps=ROUND),
            major_formatter=PLAIN,
            minor_locator=NullLocator(),
        )
        axis.label.set_fontsize(SMALL)
    return axes


def name(axes: Axes, title: str) -> None:
    # An explicit height spares matplotlib from measuring the whole panel at every draw.
    letters = int(16 * axes.bbox.width / axes.figure.dpi) + 1
    axes.set_title(fill(title, letters), loc="left", size=8.5, y=1, pad=4)


def panels(
    titles: list[str],
    title: str,
    caption: str,
    key: list[tuple[str, dict[str, Any]]],
    columns: int = 3,
    size: tuple[float, float] = (2.3, 1.6),
    margins: tuple[float, float] = (0.7, 0.85),
) -> tuple[Figure, list[Axes]]:
    """A panel for each title, above a key to the lines."""
    rows = ceil(len(titles) / columns)
    columns = ceil(len(titles) / rows)
    across, down = size[0] + margins[0], size[1] + margins[1]
    width = max(columns * across + 0.25, 5)
    per_line = max(1, int(width / (inches(label for label, _ in key) + 0.7)))
    height = TITLE + rows * down + LINE * ceil(len(key) / per_line) + 0.1 + FOOT
    figure = blank(width, height, title, caption)
    placed = []
    for at, text in enumerate(titles):
        row, column = divmod(at, columns)
        axes = place(figure, margins[0] + column * across, TITLE + 0.35 + row * down, *size)
        name(axes, text)
        axes.grid(axis="y")
        placed.append(axes)
    if key:
        figure.legend(
            [Line2D([], [], **look) for _, look in key],
            [label for label, _ in key],
            loc="lower center",
            bbox_to_anchor=(0.5, (FOOT - 0.1) / height),
            ncols=per_line,
            fontsize=SMALL,
        )
    return figure, placed
