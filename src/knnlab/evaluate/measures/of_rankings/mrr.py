"""MRR@k: 1 / r of the first target, or 0 if r > k."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def mrr(ranking: Ranking, k: int) -> np.ndarray:
    return ranking.gain_of_first(1 / ranking.positions(k))


MEASURE = Measure("mrr", "MRR", mrr)
