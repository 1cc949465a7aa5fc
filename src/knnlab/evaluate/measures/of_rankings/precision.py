"""Precision@k: the targets in the top k, over k."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def precision(ranking: Ranking, k: int) -> np.ndarray:
    return ranking.per_user(ranking.in_top(k)) / k


MEASURE = Measure("precision", "Precision", precision)
