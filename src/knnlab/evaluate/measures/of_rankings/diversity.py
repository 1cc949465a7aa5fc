"""Diversity@k: 1 minus the mean cosine between the distinct items of a user's top k.

An item stands for its vector or else its features, if the items have any, and else for its column
of R. For rows x of length 1 or 0, the cosines of all ordered pairs add up to ‖Σ x‖² − Σ ‖x‖².
"""

import numpy as np
from scipy import sparse

from knnlab.evaluate.measures.base import Measure
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.splits import Split, per_row

CELLS = 2**22  # the most in one block of users × dimensions


def diversity(ranking: Ranking, k: int) -> np.ndarray:
    X, lists = _unit_rows(ranking.split), ranking.test_lists(k)
    users, places = np.nonzero(lists >= 0)
    entries = np.ones(len(users)), (users, lists[users, places])
    listed = sparse.csr_array(entries, (len(lists), X.shape[0]))
    size = max(1, CELLS // X.shape[1])
    sums = (listed[first : first + size] @ X for first in range(0, len(lists), size))
    cosines = np.concatenate([(block**2).sum(axis=1) for block in sums])
    cosines -= listed @ (X**2).sum(axis=1)
    pairs = per_row(listed) * (per_row(listed) - 1)
    return np.where(pairs > 0, 1 - cosines / pairs.clip(1), 0)


def _unit_rows(split: Split) -> np.ndarray | sparse.csr_array:
    """One for each column of R."""
    table, items = split.item_table, split.dataset_items(np.arange(split.shape[1]))
    if table and table.vectors is not None:
        return table.vectors[items].astype(float)
    if table and table.features.shape[1]:
        return table.features[items].astype(float)
    return sparse.csr_array(split.train.T / np.sqrt(split.item_counts.clip(1))[:, None])


MEASURE = Measure(
    "diversity", "Diversity", diversity, selects=False, needs_lists=True, needs_items=True
)
