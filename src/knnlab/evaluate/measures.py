"""The measures of Section 5, per user, in expectation over a random order of tied scores."""

import numpy as np

from knnlab.evaluate.splits import Split
from knnlab.recommend.ranks import Ranks


def measure(ranks: Ranks, split: Split, n: int) -> dict[str, np.ndarray]:
    """Each measure of the split's set-up, as an array of grid points × test users."""
    if split.dislikes is not None:
        return {"auc_amau": auc_amau(ranks, split)}
    positions, n_items = np.arange(1, min(n, split.train.shape[1]) + 1), split.train.shape[1]
    return {
        f"hr@{n}": expected_gain(ranks, np.ones(len(positions))),
        f"arhr@{n}": expected_gain(ranks, 1 / positions),
        f"ndcg@{n}": expected_gain(ranks, 1 / np.log2(positions + 1)),
        "auc_aman": (n_items - (ranks.above + 1 + ranks.tied / 2)) / (n_items - 1),
    }


def expected_gain(ranks: Ranks, gains: np.ndarray) -> np.ndarray:
    """The mean of gains[r − 1] over the ranks r that ties leave open; 0 past the last gain."""
    total = np.append(0, np.cumsum(gains))
    first, last = (np.minimum(r, len(gains)) for r in (ranks.above, ranks.above + ranks.tied + 1))
    return (total[last] - total[first]) / (ranks.tied + 1)


def auc_amau(ranks: Ranks, split: Split) -> np.ndarray:
    """The share of (hit, dislike) pairs in the right order. A tied pair counts ½."""
    targets, per_user = split.targets, []
    is_hit = split.hits[targets.nonzero()] > 0
    for user in split.users:
        own = slice(targets.indptr[user], targets.indptr[user + 1])
        above = ranks.above[:, own]
        lead = above[:, None, ~is_hit[own]] - above[:, is_hit[own], None]
        per_user.append((np.sign(lead).mean(axis=(1, 2)) + 1) / 2)
    return np.stack(per_user, axis=1)
