"""Random matrices, grids of every model, and ranks of any model by the road that studies take."""

import literal
import numpy as np
from numpy.testing import assert_array_equal

from knnlab.evaluate import recommenders
from knnlab.evaluate.splits import Split
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.ranks import Ranks

GRIDS = {
    "KUNN": {"k_users": [0, 3, 10, 500], "k_items": [0, 4, "all"]},
    "UserKNN": {"k": [0, 3, 20], "direction": ["source", "target"], "weighted": [True, False]},
    "ItemKNN": {
        "k": [2, 9, "all"],
        "normalize": [True, False],
        "direction": ["source", "target"],
        "include_self": [True, False],
    },
    "UserItemEnsemble": {"k_users": [3, 9], "k_items": [2, 8], "user_weight": [0, 0.5, 1]},
    "UnifiedKNN": {
        "neighbourhoods": [{"u": 1, "v": 1, "j": 2}, {"u": 2, "v": 2, "j": 1}, {"i": 1}],
        "rescale": ["none", "v"],
        "p_v": [-0.5, -1],
        "p_i": [-0.5, 0.1],
        "k_users": [2, 6],
    },
    "RP3beta": {"alpha": [0.5, 1], "k": [3, 10], "keep_per_target": [True, False]},
    "Popularity": {},
    "EASE": {"regularization": [1, 10]},
    "WRMF": {"factors": [2, 4], "regularization": 1, "epochs": [1, 3]},
    "BPRMF": {"factors": [3, 16], "epochs": [2, 5]},
}


def random_matrix(density, shape=(70, 90)):
    return as_preferences(np.random.default_rng(0).random(shape) < density)


def random_targets(shape=(70, 90)):
    """From none to twenty a user. Some are items that the user has."""
    rng = np.random.default_rng(1)
    return as_preferences(rng.random(shape) < rng.choice([0, 0.02, 0.2], (shape[0], 1)))


def assert_ranks(ranks, scores, known, targets, point=0):
    depth = ranks.top.shape[2]
    expected = literal.ranks(scores, known.toarray(), targets.toarray(), depth)
    for found, wanted in zip(ranks[:3], expected, strict=True):
        assert_array_equal(found[point], wanted)


class Broken:
    def __init__(self, scores):
        self.scores = scores

    def fit(self, R):
        pass


class AnySplit(Split):
    def __post_init__(self):
        """Here a target may be an item that its user has."""


def rank_points(make, points, R, targets, shown=None, depth=0):
    found = recommenders.rank_points(make, points, AnySplit(R, targets, shown=shown), depth, None)
    return Ranks(*(np.array([getattr(one, field) for one in found]) for field in Ranks._fields))
