"""What is known of the links between items, found for one block of links at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.kernels.rows import Rows, rows_of

BLOCK = 2**15  # links, whose facts and hidden units then stay in the cache


class Pairs(NamedTuple):
    """Some links, each from a user's item j to a recommended item i. They are by j."""

    j: np.ndarray
    i: np.ndarray
    formula: np.ndarray  # the starting weight

    def of(self, left: Rows, right: Rows) -> np.ndarray:
        """The entries of the product at these pairs. The product itself is never held."""
        return _entries(left, right, self.j, self.i)


class Description(NamedTuple):
    """Each array has a value for each pair."""

    terms: list[np.ndarray]  # t_m, which the network's outputs multiply
    facts: dict[str, list[np.ndarray]]  # x, by group


class LinkSet(NamedTuple):
    formula: sparse.csr_array  # the starting weights, with an entry (j, i) for each link
    describe: Callable[[Pairs], Description]
    without: str = "none"  # a group of facts that is left out, or "all"

    def at(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For some rising positions among the formula's entries: links × facts, terms × links."""
        W = self.formula
        j = W.indptr.searchsorted(positions.astype(W.indptr.dtype), "right") - 1
        terms, groups = self.describe(Pairs(j, W.indices[positions], W.data[positions]))
        facts = [f for name in groups if self.without not in (name, "all") for f in groups[name]]
        x = np.array(facts, np.float32).reshape(len(facts), len(j))
        return x.T.copy(), np.array(terms, np.float32)


def blocks(size: int) -> list[slice]:
    return [slice(first, min(first + BLOCK, size)) for first in range(0, size, BLOCK)]


def identity(items: int) -> Rows:
    """The left factor that makes a product of a plain matrix."""
    return rows_of(sparse.eye_array(items, format="csr"))


@kernel
def _entries(left: Rows, right: Rows, j: np.ndarray, i: np.ndarray) -> np.ndarray:
    values, total, first = np.empty(len(j), np.float32), np.zeros(len(left.start) - 1), 0
    while first < len(j):
        row, last = j[first], first
        while last < len(j) and j[last] == row:
            total[i[last]] = 0  # the other totals are never read
            last += 1
        for p in range(left.start[row], left.start[row + 1]):
            middle, weight = left.column[p], np.float64(left.value[p])
            for q in range(right.start[middle], right.start[middle + 1]):
                total[right.column[q]] += weight * right.value[q]
        for at in range(first, last):
            values[at] = total[i[at]]
        first = last
    return values
