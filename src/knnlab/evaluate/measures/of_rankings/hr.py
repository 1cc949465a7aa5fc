"""HR@k: 1 if any target is in the top k."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def hr(ranking: Ranking, k: int) -> np.ndarray:
    return ranking.gain_of_first(np.ones(len(ranking.positions(k))))


MEASURE = Measure("hr", "HR", hr)
