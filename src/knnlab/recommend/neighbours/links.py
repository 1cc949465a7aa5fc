"""The ways from one item to another that SequenceKNN weighs. Each row keeps its k strongest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.recommend.matrices import scaled
from knnlab.recommend.neighbours.search import power, top_product
from knnlab.recommend.timeline import Timeline

BRANCHES = 50  # that a walk follows from each item
TIE_BREAK = 1e-3  # an exponent on c, so that of equally alike items the more popular stay


class ItemLinks(NamedTuple):
    """A walk's steps are Q = step(F + B), P = step(F) and T = step(S³ √c(i)), where step() scales
    each row to add up to 1, and keeps its 50 largest entries. Powers are entry by entry.
    """

    after: sparse.csr_array  # F = Σ_d g(d) N_d
    before: sparse.csr_array  # B, the same with time reversed
    cosines: sparse.csr_array  # S, between the items' features
    walks: sparse.csr_array  # Q P: what follows the items that go with this one
    alike: sparse.csr_array  # T P + Q T: the same, with one of the two steps taken by features
    steps: tuple[sparse.csr_array, ...]  # Q, P and T


def links_of(timeline: Timeline, features: sparse.csr_array, g: np.ndarray, k: int) -> ItemLinks:
    F, B, c = timeline.follows(g, k), timeline.follows(g, k, back=True), timeline.counts + 1
    lengths = np.sqrt(features.power(2).sum(axis=1))
    unit = scaled(features, power(lengths, -1))
    S = scaled(top_product(unit, scaled(unit, c**TIE_BREAK).T.tocsr(), k), None, c**-TIE_BREAK)
    Q, P, T = map(_step, (F + B, F, scaled(raised(S, 3), None, np.sqrt(c))))
    mixed = sparse.hstack([T, Q], "csr"), sparse.vstack([P, T], "csr")
    return ItemLinks(F, B, S, top_product(Q, P, k), top_product(*mixed, k), (Q, P, T))


def raised(matrix: sparse.csr_array, exponent: int) -> sparse.csr_array:
    """Entry by entry. SciPy's `power` would first sort the matrix, which others may share."""
    return sparse.csr_array((matrix.data**exponent, matrix.indices, matrix.indptr), matrix.shape)


def _step(matrix: sparse.csr_array) -> sparse.csr_array:
    shares = sparse.diags_array(power(matrix @ np.ones(matrix.shape[1]), -1), format="csr")
    return top_product(shares, matrix, BRANCHES, include_self=True)
