"""Bandwidths, weights and the weighted vote (Eq. 3 and 5 of the poster)."""

import numpy as np

from knnlab.core.kernels import COMPACT, KERNELS, Kernel

Bandwidth = str | float

MARGIN = 1e-6  # keeps an adaptive u inside (0, 1), as R's kknn does, so that no weight is 0 or ∞


KKNN_NAMES = {"rectangular": "uniform", "cos": "cosine", "inv": "inverse"}
ADAPTIVE = ("next", "range")


def scaled(distances: np.ndarray, k: int, bandwidth: Bandwidth) -> np.ndarray:
    """u for the k nearest, from sorted distances that include the next one where there is one."""
    nearest = distances[:, :k]
    if not isinstance(bandwidth, str):
        return nearest / bandwidth
    if bandwidth == "next":
        width = distances[:, : k + 1][:, -1:]
    else:
        nearest = nearest - nearest[:, :1]
        width = nearest[:, -1:]
    return np.clip(nearest / np.where(width > 0, width, 1), MARGIN, 1 - MARGIN)


def weights(
    u: np.ndarray, kernel: str | Kernel, truncate: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """K(u), and which rows get the plain vote because their weights all vanish or underflow."""
    if isinstance(kernel, str):
        name = KKNN_NAMES.get(kernel, kernel)
        w = KERNELS[name](u)
        if truncate and name in COMPACT:
            w[u >= 1] = 0
    else:
        w = np.array(kernel(u), dtype=float)
        if w.shape != u.shape or not np.isfinite(w).all():
            raise ValueError("A kernel must return one finite weight for each scaled distance.")
    is_plain = np.asarray(~w.any(axis=1))
    w[is_plain] = 1
    return w, is_plain


def votes(w: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Σ_i w_i δ(c = y_i) for each row and class c, given the neighbours' class numbers."""
    cells = labels[:, : w.shape[1]] + n_classes * np.arange(len(w))[:, None]
    return np.bincount(cells.ravel(), w.ravel(), len(w) * n_classes).reshape(-1, n_classes)


def shares(votes: np.ndarray) -> np.ndarray:
    """Each class's share of a row's votes. Negative totals are first raised to a least of 0."""
    votes = votes - np.minimum(votes.min(axis=1, keepdims=True), 0)
    votes[~votes.any(axis=1)] = 1
    return votes / votes.sum(axis=1, keepdims=True)
