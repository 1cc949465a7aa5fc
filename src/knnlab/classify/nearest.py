"""The k nearest training rows, with one rule for those at equal distances.

Rows are often sorted by class, so taking the earliest of equals would favour the first class. And
scikit-learn's choice among them differs between processors.
"""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

GOLDEN = (5**0.5 - 1) / 2
WIDER, BLOCK_CELLS = 8, 2**20  # how fast a search widens, and the most distances that it holds

NearestRows = tuple[np.ndarray, np.ndarray]  # distances and positions, each rows × k


def in_order(distances: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """What sorts neighbours, nearest first, and equals by the fraction of position · GOLDEN.

    The first few of any run of rows are then spread evenly over that run.
    """
    return np.lexsort((positions * GOLDEN % 1, distances))


def among(distances: np.ndarray, k: int) -> np.ndarray:
    """The positions of the k nearest, given one row's distance to every training row."""
    within = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
    return within[in_order(distances[within], within)[:k]]


def searched(search: NearestNeighbors, X: Any, k: int, most: int, width: int) -> NearestRows:
    """Asks for `width` neighbours, and for up to `most` while a tie for place k may go on."""
    width = min(width, most)
    distances, positions = search.kneighbors(X, max(width, k))
    order = in_order(distances, positions)[:, :k]
    found = np.take_along_axis(distances, order, 1), np.take_along_axis(positions, order, 1)
    if width < most:
        # NaN, for rows with no feature in common, ties with itself here.
        tied = np.flatnonzero(~(distances[:, k - 1] < distances[:, -1]))
        size = max(1, BLOCK_CELLS // (WIDER * width))
        for first in range(0, len(tied), size):
            rows = tied[first : first + size]
            found[0][rows], found[1][rows] = searched(search, X[rows], k, most, WIDER * width)
    return found
