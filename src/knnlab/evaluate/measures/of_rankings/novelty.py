"""Novelty@k: the mean of −log₂((c(i) + 1) / (|U| + 1)) over a user's top k, with c from R."""

import numpy as np

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking


def novelty(ranking: Ranking, k: int) -> np.ndarray:
    split, lists = ranking.split, ranking.test_lists(k)
    bits = -np.log2((split.item_counts + 1) / (split.n_trained_users + 1))
    is_item = lists >= 0
    return (bits[lists] * is_item).sum(axis=1) / is_item.sum(axis=1).clip(1)


MEASURE = Measure("novelty", "Novelty", novelty, selects=False, needs_lists=True)
