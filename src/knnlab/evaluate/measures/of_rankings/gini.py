"""Gini@k of how often each item is in a top k: 0 if all equally often, near 1 if only a few."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def gini(ranking: Ranking, k: int) -> float:
    counts = np.sort(ranking.exposure(k))[-ranking.split.n_candidates :]
    n = len(counts)
    return float((2 * np.arange(1, n + 1) - n - 1) @ counts / (n * counts.sum()))


MEASURE = Measure("gini", "Gini", gini, per_user=False, selects=False, needs_lists=True)
