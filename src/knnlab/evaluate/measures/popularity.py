"""Popularity@k: the mean, over all entries of all top lists, of c(i) / |U|.

Where users are scored from outside the model, U is the users that it was trained on.
"""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import per_row


def popularity(ranking: Ranking, k: int) -> float:
    split = ranking.split
    users = split.train.shape[0] if split.shown is None else np.count_nonzero(per_row(split.train))
    return float(np.average(split.item_counts, weights=ranking.exposure(k)) / users)


MEASURE = Measure(
    "popularity", "Popularity", popularity, per_user=False, selects=False, needs_lists=True
)
