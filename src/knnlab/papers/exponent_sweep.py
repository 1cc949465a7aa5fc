"""KUNN at other values of p_i, from one fit.

c(i)^p_i is a factor of the whole of s(u, i), and leaves the order of everyone's neighbours alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split, of_users
from knnlab.recommend.base import Recommender
from knnlab.recommend.ranks import rank_targets


@dataclass
class Rescaled:
    model: Recommender
    weight: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.model.scores(users) * self.weight

    def scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return self.model.scores_new(histories) * self.weight


def ranking_at(model: Recommender, shift: float, split: Split, depth: int) -> Ranking:
    """The ranking by s(u, i) · c(i)^shift. Only the split's test users get a top list."""
    weight = (np.maximum(split.item_counts, 1.0) ** shift).astype(np.float32)
    is_tested = np.isin(np.arange(split.train.shape[0]), split.users)
    known, are_new = of_users(split.known, is_tested), split.shown is not None
    ranks = rank_targets(Rescaled(model, weight), known, split.targets, depth, are_new)
    top = np.full((len(split.listed), depth), -1)
    top[is_tested[split.listed]] = ranks.top[0]
    return Ranking(split, ranks.above[0], ranks.tied[0], top)
