"""nDCG@k: Σ 1 / log₂(r + 1) over the targets in the top k, over that of min(k, |T|) on top."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def ndcg(ranking: Ranking, k: int) -> np.ndarray:
    ideal_length = np.minimum(ranking.split.relevant, k)
    ideal = np.cumsum(1 / np.log2(np.arange(ideal_length.max()) + 2))[ideal_length - 1]
    return ranking.per_user(ranking.gains(1 / np.log2(ranking.positions(k) + 1))) / ideal


MEASURE = Measure("ndcg", "nDCG", ndcg)
