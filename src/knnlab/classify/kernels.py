"""Kernels, bandwidths and the weighted vote (Eq. 3 and 5 of the poster)."""

from collections.abc import Callable

import numpy as np

Kernel = Callable[[np.ndarray], np.ndarray]
Bandwidth = str | float

MARGIN = 1e-6  # keeps an adaptive u inside (0, 1), as R's kknn does, so that no weight is 0 or ∞


def _cube(x: np.ndarray) -> np.ndarray:
    return x * x * x  # several times faster than x**3


COMPACT: dict[str, Kernel] = {  # these are 0 past u = 1
    "epanechnikov": lambda u: 3 / 4 * (1 - u**2),
    "tricube": lambda u: 70 / 81 * _cube(1 - _cube(u)),
    "triangular": lambda u: 1 - u,
    "biweight": lambda u: 15 / 16 * (1 - u**2) ** 2,
    "triweight": lambda u: 35 / 32 * _cube(1 - u**2),
    "cosine": lambda u: np.pi / 4 * np.cos(np.pi / 2 * u),
}
KERNELS: dict[str, Kernel] = {
    "uniform": np.ones_like,
    "gaussian": lambda u: np.exp(-(u**2) / 2),
    "exponential": lambda u: np.exp(-u),
    **COMPACT,
    "inverse": lambda u: 1 / np.maximum(u, 1e-12),
}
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


def weights(u: np.ndarray, kernel: str | Kernel, truncate: bool = True) -> np.ndarray:
    """K(u). A row whose weights all vanish or underflow gets the plain vote."""
    if isinstance(kernel, str):
        name = KKNN_NAMES.get(kernel, kernel)
        w = KERNELS[name](u)
        if truncate and name in COMPACT:
            w[u >= 1] = 0
    else:
        w = np.array(kernel(u), dtype=float)
        if w.shape != u.shape or not np.isfinite(w).all():
            raise ValueError("A kernel must return one finite weight for each scaled distance.")
    w[~w.any(axis=1)] = 1
    return w


def votes(w: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Σ_i w_i δ(c = y_i) for each row and class c, given the neighbours' class numbers."""
    cells = labels[:, : w.shape[1]] + n_classes * np.arange(len(w))[:, None]
    return np.bincount(cells.ravel(), w.ravel(), len(w) * n_classes).reshape(-1, n_classes)
