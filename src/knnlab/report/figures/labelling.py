"""Writing each point's name beside it, clear of the other points and names."""

import numpy as np
from matplotlib.axes import Axes

from knnlab.report.figures import panels
from knnlab.report.figures.style import GREY

SIZE, HEIGHT, DOT = panels.SMALL, 8.5, 4  # in points, as is everything here
DISTANCES = (5, 11, 19, 29, 41, 55, 71, 89)
ANGLES = np.radians([0, 180, 30, -30, 150, -150, 90, -90, 60, -60, 120, -120])


def label_points(axes: Axes, points: np.ndarray, texts: list[str], colours: list[str]) -> None:
    """Each name takes the nearest free place, the most crowded points choosing first."""
    scale = 72 / axes.figure.dpi
    centres, frame = axes.transData.transform(points) * scale, np.array(axes.bbox.extents) * scale
    taken = np.c_[centres - DOT, centres + DOT]
    distances = np.repeat(DISTANCES, len(ANGLES))
    directions = np.tile(np.c_[np.cos(ANGLES), np.sin(ANGLES)], (len(DISTANCES), 1))
    crowding = (np.linalg.norm(centres[:, None] - centres, axis=2) < 40).sum(axis=1)
    for at in np.argsort(-crowding, kind="stable"):
        width = 72 * panels.inches([texts[at]], SIZE)
        half = np.array([width + 2, HEIGHT]) / 2
        anchors = centres[at] + distances[:, None] * directions
        middles = anchors + half * np.c_[np.sign(directions[:, 0].round(6)), directions[:, 1]]
        boxes = np.c_[middles - half, middles + half]
        outside = 4 * half.prod() - _overlap(boxes, frame[None])
        best = int(np.argmin((_overlap(boxes, taken) + outside).round(3) * 5 + distances))
        taken = np.r_[taken, boxes[[best]]]
        axes.annotate(
            texts[at],
            points[at],
            middles[best] - centres[at],
            textcoords="offset points",
            ha="center",
            va="center",
            size=SIZE,
            color=colours[at],
        )
        if distances[best] > DISTANCES[0]:
            ends = axes.transData.inverted().transform([centres[at] / scale, anchors[best] / scale])
            axes.plot(*ends.T, color=GREY, lw=0.5, zorder=2)


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each box shares with the others."""
    low = np.maximum(boxes[:, None, :2], others[:, :2])
    high = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return (high - low).clip(0).prod(axis=2).sum(axis=1)
