"""Popularity@k: the mean, over all entries of all top lists, of c(i) / |U|.

Where users are scored from outside the model, U is the users that it was trained on.
"""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def popularity(ranking: Ranking, k: int) -> float:
    split = ranking.split
    return float(np.average(split.item_counts, weights=ranking.exposure(k)) / split.n_trained_users)


MEASURE = Measure(
    "popularity", "Popularity", popularity, per_user=False, selects=False, needs_lists=True
)
