"""How every figure looks and is saved."""

from collections.abc import Iterable
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
COLOURS = ("#777777", "#56B4E9", "#009E73", "#E69F00", "#0072B2")
MARKERS = (("o", 8), ("s", 4.5), (".", 3), ("^", 4.5), ("D", 3.5))

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9.5,
        "figure.titlesize": 10.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#E4E4E4",
        "legend.frameon": False,
        "figure.constrained_layout.use": True,
        "text.parse_math": False,  # a $ in a user's title is a dollar sign
        "pdf.fonttype": 42,
    }
)


def save(figure: Figure, paths: Iterable[Path]) -> None:
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        figure.savefig(path, dpi=200, metadata=undated)
