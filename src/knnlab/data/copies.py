"""Which rows of labelled data are copies of each other.

The classes play no part. If they did, holding out a row's copies of one class would leave in
training only the equal rows that contradict it.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse


def first_equals(X: np.ndarray | sparse.csr_array) -> np.ndarray:
    """For each row, the position of the first one with the same features."""
    X, first = sparse.csr_array(X).sorted_indices(), dict[object, int]()
    rows = (slice(*ends) for ends in pairwise(X.indptr))
    keys = ((X.indices[row].tobytes(), X.data[row].tobytes()) for row in rows)
    return np.array([first.setdefault(key, at) for at, key in enumerate(keys)])


def first_copies(X: np.ndarray | sparse.csr_array) -> np.ndarray:
    """The same, unless equal rows are separate cases. Then each row is its own first copy."""
    if not sparse.issparse(X) and _equals_by_chance(X) >= 1:
        return np.arange(X.shape[0])
    return first_equals(X)


def _equals_by_chance(table: np.ndarray) -> float:
    """How many other rows a row would equal on average, if the columns were independent."""
    n = len(table)
    counts = (np.unique(column, return_counts=True)[1] for column in table.T)
    agreements = [np.sum((count / n) ** 2) for count in counts]
    return (n - 1) * float(np.prod(agreements))
