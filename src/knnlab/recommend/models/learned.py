"""KUNN's item neighbourhoods, with weights that are solved for (after Bell and Koren, 2007).

L1  G = Rᵀ diag(w) R, where w(v) = (c(v) / mean c)^p_v and c counts preferences.
L2  N(i) holds the k items j ≠ i with the largest G_ij · G_jj^−0.3 above 0.
L3  (G_NN + diag(ridge + relative_ridge · G_jj)) b_i = G_Ni, a system whose diagonal is d_j.
L4  s(u, i) = (c(i) / mean c)^popularity · Σ_j R_uj (b_ij + mirror · b_ji · d_i / d_j)
"""

import time
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.kernels.learned_blocks import cells_needed
from knnlab.recommend.kernels.learned_solver import solve
from knnlab.recommend.memory import require_memory
from knnlab.recommend.neighbours.family import Power, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Mix, Products, item_products
from knnlab.recommend.neighbours.search import power, search
from knnlab.recommend.ranks import RankingRequest, Shared, grouped

SELECTION_EXPONENT = -0.3
RIDGES_AT_ONCE = 8  # each holds 4 bytes per neighbour
BYTES_PER_NEIGHBOUR = 48


class Regressions(NamedTuple):
    b: sparse.csr_array  # row i is b_i
    d: np.ndarray
    seconds: float  # of CPU, for all the ridges that were solved together


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class LearnedKNN(NeighbourModel):
    """Each item is regressed on its k nearest items. A weight, and so a share, may be negative.

    Parameters
    ----------
    k
        How many neighbours each item has, at most 5,000. A fit's time grows with k².
    ridge
        The penalty on each neighbour's weight.
    relative_ridge
        A further penalty, as a multiple of the neighbour's weighted count G_jj. Sparser data wants
        more.
    popularity
        The exponent of the recommended item's count. Above 0 it favours popular items, and below 0
        rare ones.
    mirror
        How much j counts for i when i is among j's neighbours. It lets a rare item speak for a
        popular one, whose own k places are taken.
    p_v
        The exponent of a user's count in that user's weight. With 0, all users count alike.
    learn
        If false, each neighbour is weighed as if it were the only one.

    Examples
    --------
    >>> LearnedKNN().fit([[1, 0, 0], [1, 1, 0], [0, 1, 1]]).recommend([0], n=1)
    array([[1]])
    """

    k: int = Field(default=500, ge=1, le=5000)  # time grows with k²
    ridge: float = Field(default=100.0, ge=1e-3, le=1e9)
    relative_ridge: float = Field(default=3.0, ge=0, le=1e6)
    popularity: float = Field(default=-0.15, ge=-4, le=4)
    mirror: float = Field(default=0.3, ge=0, le=100)
    p_v: Power = -0.5
    learn: bool = True

    exact: ClassVar[bool] = False
    space: ClassVar[WrittenSpace] = {
        "ridge": {"low": 40.0, "high": 300.0, "log": True},
        "relative_ridge": {"low": 0.5, "high": 8.0, "log": True},
        "popularity": [-0.2, -0.15, -0.1, 4.0],
    }

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _fit(self, R: sparse.csr_array) -> None:
        [regressions] = self._regress(R, [self])
        self._adopt(self._score_with(R, regressions))

    def _regress(self, R: sparse.csr_array, ridges: Sequence[Self]) -> Iterator[Regressions]:
        """L1 to L3 under each model's ridge, from one search and one pass over G."""
        started, n = time.process_time(), R.shape[1]
        k, transposed = bounded(self.k, n), R.T.tocsr()
        w = relative(np.diff(R.indptr), self.p_v)
        own, ones = transposed @ w, np.ones(n)
        overlaps = search(transposed, R, k, w, power(own, SELECTION_EXPONENT)).band(
            0, k, ones, ones
        )
        need = BYTES_PER_NEIGHBOUR * overlaps.nnz + 4 * cells_needed(n, k)
        require_memory(need, f"Learning {overlaps.nnz:,} weights", "Lower k.")
        diagonals = np.array([own + m.ridge + m.relative_ridge * own for m in ridges])
        if self.learn:
            solutions = solve(R, w, overlaps, diagonals)
        else:
            solutions = (overlaps.data / diagonals[:, overlaps.indices]).astype(np.float32)
        seconds = time.process_time() - started
        for values, d in zip(solutions, diagonals, strict=True):
            b = sparse.csr_array((values, overlaps.indices, overlaps.indptr), overlaps.shape)
            yield Regressions(b, d.astype(np.float32), seconds)

    def _score_with(self, R: sparse.csr_array, regressions: Regressions) -> Products:
        """L4 as s = R B."""
        b, d, _ = regressions
        B = b.T.tocsr()
        if self.mirror:
            values = b.data * d[b.indices] * (self.mirror / d).repeat(np.diff(b.indptr))
            B = B + sparse.csr_array((values, b.indices, b.indptr), b.shape)
        factor = relative(np.bincount(R.indices, minlength=R.shape[1]), self.popularity)
        B.data *= factor.astype(np.float32)[B.indices]
        return item_products(R, [B])

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        R, targets, depth = request
        for group in grouped((m.k, m.p_v, m.learn) for m in models):
            ridges = grouped((models[at].ridge, models[at].relative_ridge) for at in group)
            for first in range(0, len(ridges), RIDGES_AT_ONCE):
                batch = [[group[at] for at in same] for same in ridges[first:][:RIDGES_AT_ONCE]]
                fits = models[group[0]]._regress(R, [models[same[0]] for same in batch])
                for same, regressions in zip(batch, fits, strict=True):
                    for at in same:
                        started = time.process_time()
                        scorer = models[at]._score_with(R, regressions).scorer()
                        seconds = regressions.seconds + time.process_time() - started
                        yield [at], scorer.ranks([Mix(0, 0)], targets, depth, seconds)
                        del scorer  # before the next is built


def relative(counts: np.ndarray, exponent: float) -> np.ndarray:
    """(count / mean count)^exponent. Counts of 0 stay out of the mean, and give 0."""
    return power(counts / counts[counts > 0].mean() if counts.any() else counts, exponent)
