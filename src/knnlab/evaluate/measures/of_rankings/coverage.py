"""Coverage@k: the share of items that are in anyone's top k."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def coverage(ranking: Ranking, k: int) -> float:
    return np.count_nonzero(ranking.exposure(k)) / ranking.split.n_candidates


MEASURE = Measure("coverage", "Coverage", coverage, per_user=False, selects=False, needs_lists=True)
