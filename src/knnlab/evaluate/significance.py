"""Paired tests."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit


class Paired(NamedTuple):
    """A mean difference, its 95% interval and its two-sided p."""

    difference: float
    low: float
    high: float
    p: float


def paired(differences: np.ndarray, overlap: float = 0) -> Paired:
    """Student's paired t-test.

    For repeated holdouts, `overlap` = test rows / training rows gives the corrected test of
    Nadeau and Bengio (2003), which allows for the rows that the holdouts share.
    """
    n, mean = len(differences), round(float(np.mean(differences)), 12) + 0.0
    if n < 2:
        return Paired(mean, np.nan, np.nan, 1.0)
    error = float(np.sqrt(np.var(differences, ddof=1) * (1 / n + overlap)))
    margin = error * float(stdtrit(n - 1, 0.975))
    p = 2 * float(stdtr(n - 1, -abs(mean) / error)) if error > 0 else float(mean == 0)
    return Paired(mean, mean - margin, mean + margin, p)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
