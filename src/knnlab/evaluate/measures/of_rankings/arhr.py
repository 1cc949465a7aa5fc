"""ARHR@k: Σ 1 / r over the targets in the top k."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def arhr(ranking: Ranking, k: int) -> np.ndarray:
    return ranking.per_user(ranking.gains(1 / ranking.positions(k)))


MEASURE = Measure("arhr", "ARHR", arhr)
