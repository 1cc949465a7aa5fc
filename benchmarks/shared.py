"""What our tasks and the peers' have in common. It runs in both environments."""

from collections.abc import Callable
from typing import Any

import numpy as np

K_USERS, K_ITEMS = 400, 100
SAMPLED_POINTS = [(50, 10), (K_USERS, K_ITEMS), (800, 200)]
EPOCHS = 30
SIZES, HOLDOUTS = range(1, 30, 2), 80
K, TOP, SHRINKAGE, RIDGE, TRIALS = 150, 20, 10, 238.56, 50
SASREC, TORCH = "examples/sasrec.py:SASRec", ["torch==2.13.0"]
WALK = {"alpha": 1.0, "beta": 0.3}
WRMF = {"factors": 64, "regularization": 30, "alpha": 2, "epochs": 10}
SPACE = {
    "k": {"low": 5, "high": 1000, "log": True},
    "shrinkage": {"low": 0.1, "high": 1000.0, "log": True},
}


def hit_rate(scores_of: Callable[[np.ndarray], np.ndarray], R: Any, hits: Any) -> float:
    """HR@10, worked out the plain way."""
    users, items = hits.nonzero()
    found = 0
    for block in np.array_split(np.arange(len(users)), 20):
        scores = np.where(R[users[block]].toarray() > 0, -np.inf, scores_of(users[block]))
        found += np.sum(np.argsort(-scores, axis=1)[:, :10] == items[block, None])
    return found / len(users)


def listed_hit_rate(lists: np.ndarray, hits: Any) -> float:
    users, items = hits.nonzero()
    return float(np.mean((lists[users] == items[:, None]).any(axis=1)))


def recall(lists: np.ndarray, hits: Any) -> float:
    """The mean over the users with targets, from a list for every user."""
    users, items = hits.nonzero()
    found = np.bincount(users, (lists[users] == items[:, None]).any(axis=1))
    counts = np.bincount(users)
    return float(np.mean(found[counts > 0] / counts[counts > 0]))


def inverse_root(counts: np.ndarray) -> np.ndarray:
    return np.maximum(counts, 1) ** -0.5


def wine_holdouts() -> list[Any]:
    from sklearn.datasets import load_wine

    from knnlab.evaluate.holdouts import holdout

    X, y = load_wine(return_X_y=True)
    return [holdout(X, y, number, 0.2, seed=0) for number in range(HOLDOUTS)]
