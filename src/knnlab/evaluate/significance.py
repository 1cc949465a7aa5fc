"""Paired tests, and Friedman's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `stats` on first use
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
FEW = 20  # users or datasets, below which a test goes by permutation
RESAMPLES = 9999  # all permutations if there are no more, and else this many seeded ones


class Paired(NamedTuple):
    """A mean difference, its 95% interval and its two-sided p."""

    difference: float
    low: float
    high: float
    p: float


def paired(differences: np.ndarray, overlap: float = 0, runs: Sequence[np.ndarray] = ()) -> Paired:
    """Student's paired t-test.

    For repeated holdouts, `overlap` = test rows / training rows gives the corrected test of
    Nadeau and Bengio (2003), which allows for the rows that the holdouts share.

    `runs` has each seeded model's mean in each of its runs. Their variances add to that of the
    differences, with Satterthwaite's (1946) degrees of freedom.
    """
    n, mean = len(differences), round(float(np.mean(differences)), 12) + 0.0
    if n < 2:
        return Paired(mean, np.nan, np.nan, 1.0)
    parts = [(np.var(differences, ddof=1) * (1 / n + overlap), n - 1)]
    parts += [
        (np.var(means, ddof=1) / len(means), len(means) - 1) for means in runs if means[1:].size
    ]
    variance, margin, p = sum(part for part, _ in parts), 0.0, 0.0
    if variance > 1e-24:  # more than rounding leaves
        freedom = variance**2 / sum(part**2 / own for part, own in parts)
        margin = float(np.sqrt(variance) * stdtrit(freedom, 1 - LEVEL / 2))
        p = 2 * float(stdtr(freedom, -abs(mean) / np.sqrt(variance)))
    if np.ptp(differences) < 1e-12:
        p = max(p, 2.0 ** (1 - n) if mean else 1)  # the chance that all n have one sign
    elif n < FEW and not overlap:
        p = max(_by_flipping_signs(differences), p if parts[1:] else 0)
    if mean and not margin and p >= LEVEL:
        margin = np.nan
    return Paired(mean, mean - margin, mean + margin, float(p))


def _by_flipping_signs(differences: np.ndarray) -> float:
    moved = differences[np.abs(differences) > 1e-12]
    if len(moved) < 2:
        return 1.0
    found = scipy.stats.permutation_test(
        [moved], np.mean, permutation_type="samples", n_resamples=RESAMPLES, rng=0
    )
    return float(found.pvalue)


def friedman(ranks: np.ndarray) -> float:
    """The p of datasets × algorithms ranks, allowing for ties. Unlike scipy's, it takes two."""
    centred, freedom = ranks - (ranks.shape[1] + 1) / 2, ranks.shape[1] - 1
    if not centred.any():
        return 1.0

    def statistic(*columns: np.ndarray, axis: int = -1) -> np.ndarray:
        return freedom * sum(column.sum(axis) ** 2 for column in columns) / (centred**2).sum()

    if len(ranks) >= FEW:
        return float(scipy.stats.chi2.sf(statistic(*centred.T), freedom))
    found = scipy.stats.permutation_test(
        list(centred.T),
        statistic,
        permutation_type="samples",
        n_resamples=RESAMPLES,
        alternative="greater",
        rng=0,
    )
    return float(found.pvalue)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
