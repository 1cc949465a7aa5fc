"""Recall@k: the targets in the top k, over |T|."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def recall(ranking: Ranking, k: int) -> np.ndarray:
    return ranking.per_user(ranking.in_top(k)) / ranking.split.relevant


MEASURE = Measure("recall", "Recall", recall)
