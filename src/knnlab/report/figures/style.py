"""How every figure looks and is saved."""

from collections.abc import Iterable
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib as mpl
from fontTools.subset import Options
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
COLOURS = ("#777777", "#56B4E9", "#009E73", "#E69F00", "#0072B2")
MARKERS = (("o", 8), ("s", 4.5), (".", 3), ("^", 4.5), ("D", 3.5))
GREY, SKY, GREEN, ORANGE, BLUE = COLOURS
RED, PINK, INK = "#D55E00", "#CC79A7", "#1C1C1C"
LINE_COLOURS, SHAPES = (BLUE, ORANGE, GREEN, PINK, SKY, INK), "os^DvPX"
STROKES: tuple[dict[str, Any], ...] = (
    {"ls": "-"},
    {"ls": (0, (3, 1.5)), "mfc": "white"},
    {"ls": ":", "fillstyle": "left", "mfcalt": "white"},
)
COLUMN, PAGE = 241 / 72, 506 / 72  # inches: a column of a two-column paper, and its text
TALLEST = 8.6  # inches of a page that a figure can have
FOOT = 0.26  # inches kept free for a stamp
BY_HAND: dict[Any, bool] = {"figure.constrained_layout.use": False}

mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8,
        "figure.titlesize": 9,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "legend.fontsize": 7,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#E4E4E4",
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
        "text.parse_math": False,  # a $ in a user's title is a dollar sign
        "text.hinting": "no_hinting",  # hinting is slow, and adds little at our resolution
        "pdf.fonttype": 42,
    }
)
# A PDF places each glyph itself. Cutting down the font's own rules for that takes half its time.
getattr(Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "MATH"])


def lines(names: Iterable[str], ours: str = "") -> dict[str, dict[str, Any]]:
    """A look for each name. The first 18 differ without their colours too, and 42 with them.

    Pass all of a study's algorithms, so that each looks the same in all its figures.
    """
    looks = {}
    for at, name in enumerate(name for name in names if name != ours):
        turn, place = divmod(at, len(LINE_COLOURS))
        shape = {"color": LINE_COLOURS[place], "marker": SHAPES[at % len(SHAPES)]}
        looks[name] = {"ms": 3.8, "lw": 1, "mew": 0.8} | shape | STROKES[turn % len(STROKES)]
    return looks | {ours: {"color": RED, "marker": "*", "ms": 7, "lw": 2, "zorder": 3}}


def save(figure: Figure, paths: Iterable[Path], stamp: str = "") -> None:
    """Lay the figure out once, and write it in each format."""
    engine, foot = figure.get_layout_engine(), FOOT / figure.get_figheight()
    if isinstance(engine, ConstrainedLayoutEngine):
        if stamp:
            engine.set(rect=(0, foot, 1, 1 - foot))
        engine.execute(figure)
    if stamp:
        text = fill(stamp, int(17 * figure.get_figwidth()), max_lines=2, placeholder=" …")
        figure.text(0.99, foot / 2, text, ha="right", va="center", size=7, color=RED)
    with mpl.rc_context(BY_HAND):
        figure.set_layout_engine(None)
        for path in paths:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            figure.savefig(path, dpi=200, metadata=undated)
