"""Figures of many panels, placed by arithmetic, which is several times faster than a solver."""

from collections.abc import Iterable
from math import ceil, inf, isfinite
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from knnlab.report.figures.style import BY_HAND, COLUMN, FOOT, GREY, PAGE, TALLEST

SMALL, LINE = 7, 0.14  # the size of labels, and the inches that a line of them takes
LEFT, ABOVE, BELOW = 0.52, 0.2, 0.4  # inches around a panel, for its labels
PER_LINE, HIGHEST = 0.16, 2.2  # inches of a panel: for each line in its key, and at most
GAP = 0.05  # inches between two labels
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
ROUND = [1, 2, 5, 10]
PLAIN = FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−"))


def inches(texts: Iterable[str], size: float = SMALL) -> float:
    """The width of the longest text."""
    font = mpl.font_manager.FontProperties(size=size)
    widths = (text_to_path.get_text_width_height_descent(t, font, False)[0] for t in texts)
    return max(widths, default=0) / 72


def blank(width: float, height: float, title: str, caption: str) -> Figure:
    """The title is not drawn: as in a journal, it starts the caption."""
    with mpl.rc_context(BY_HAND):
        return Figure((width, height), label=f"{title}. {caption}".strip())


def empty(title: str, reason: str) -> Figure:
    figure = blank(COLUMN, 0.5 + FOOT, title, "")
    figure.text(0.02, 0.65, fill(reason, 50), color=GREY, va="center")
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
    letters = int(17 * axes.bbox.width / axes.figure.dpi) + 1
    # Nothing is bold, because embedding a second font doubles the time that a PDF takes.
    axes.set_title(fill(title, letters), loc="left", size=7.5, y=1, pad=3)


def order(value: str) -> tuple[float, str]:
    """Of a parameter's values: numbers first, by size."""
    try:
        return float(value), ""
    except ValueError:
        return inf, value


def positions(axes: Axes, texts: Iterable[str], has_scale: bool) -> dict[str, float]:
    """Set up the horizontal axis: a scale, if these are numbers, or else a place for each value."""
    values = sorted(dict.fromkeys(texts), key=order)
    numbers = [order(value)[0] for value in values]
    if has_scale and all(map(isfinite, numbers)):
        if 0 < 30 * numbers[0] < numbers[-1]:
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=LogLocator(numticks=4), minor_locator=NullLocator())
            axes.xaxis.set_major_formatter(PLAIN)
        return dict(zip(values, numbers, strict=True))
    labels = [f"{x:.3g}" if x % 1 > 0 else v for v, x in zip(values, numbers, strict=True)]
    labels = [label if len(label) <= 12 else f"…{label[-11:]}" for label in labels]
    axes.set_xticks(range(len(values)), labels)
    return {value: at for at, value in enumerate(values)}


def fit_ticks(axes: Axes) -> None:
    """After drawing, keep as many of the horizontal axis's labels as have room.

    Listed values are slanted first, as a reader could not tell what a missing one is.
    """
    (low, high), ticks = axes.get_xlim(), axes.get_xticks()
    labels = np.array(axes.xaxis.get_major_formatter().format_ticks(list(ticks)))
    is_inside = (low <= ticks) & (ticks <= high)
    ticks, labels = ticks[is_inside], labels[is_inside]
    if len(ticks) < 2:
        return
    first, second = axes.get_xaxis_transform().transform([(x, 0) for x in ticks[:2]])[:, 0]
    room, needed, look = (second - first) / axes.figure.dpi, inches(labels) + GAP, {}
    if needed > room and isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        needed, look = LINE, SLANTED
    step = ceil(needed / room)
    axes.set_xticks(ticks[::step], labels[::step], **look)


def panels(
    titles: list[str],
    title: str,
    caption: str,
    key: list[tuple[str, dict[str, Any]]],
    per_column: int = 1,
    tall: float = 1.15,
) -> tuple[Figure, list[Axes]]:
    """A panel for each title, above a key. It is a column wide, unless that outgrows a page."""
    above = ABOVE + LINE if per_column > 1 else ABOVE  # a narrow panel's title takes two lines
    down = above + tall + BELOW
    per_page = 2 * per_column + 1 if len(titles) > 8 else 2 * per_column
    for width, columns in (COLUMN, per_column), (PAGE, per_page):
        per_line = max(1, int(width / (inches(label for label, _ in key) + 0.52)))
        rows = ceil(len(titles) / columns)
        height = rows * down + LINE * ceil(len(key) / per_line) + 0.15 + FOOT
        if height <= TALLEST:
            break
    # Many lines need a taller panel, as far as the page has room.
    more = max(0, min(PER_LINE * len(key) - tall, HIGHEST - tall, (TALLEST - height) / rows))
    tall, down, height = tall + more, down + more, height + rows * more
    figure, across, placed = blank(width, height, title, caption), (width - 0.15) / columns, []
    for at, text in enumerate(titles):
        row, column = divmod(at, columns)
        axes = place(figure, LEFT + column * across, above + row * down, across - LEFT, tall)
        name(axes, text)
        axes.grid(axis="y")
        placed.append(axes)
    if key:
        figure.legend(
            [Line2D([], [], **look) for _, look in key],
            [label for label, _ in key],
            loc="lower center",
            bbox_to_anchor=(0.5, (FOOT - 0.05) / height),
            ncols=per_line,
            columnspacing=1,
            handlelength=2.8,
            labelspacing=0.3,
        )
    return figure, placed
