"""The poster's kernels: the weight K(u) of something at the scaled distance u."""

from collections.abc import Callable

import numpy as np

Kernel = Callable[[np.ndarray], np.ndarray]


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
