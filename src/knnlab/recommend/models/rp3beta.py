"""RP3β, a three-step random walk that discounts popular items (Paudel et al., 2016)."""

import time
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import ClassVar, Self

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Mix, item_products
from knnlab.recommend.neighbours.search import NO_WEIGHTS, power, search
from knnlab.recommend.neighbours.similarity import Lists
from knnlab.recommend.ranks import RankingRequest, Shared, grouped


@dataclass(config=PARAMETERS, eq=False)
class RP3beta(NeighbourModel):
    """A random walk: s(u, i) = Σ_j R_uj B_ji, where B_ji = c(i)^−β Σ_v R_vj R_vi (c(j) c(v))^−α.

    Parameters
    ----------
    alpha
        α, the exponent of each step's probability.
    beta
        β, which discounts popular items.
    k
        How many of its largest entries off the diagonal each row of B keeps.
    normalize
        Whether those are then scaled to add up to 1.
    keep_per_target
        Whether each column then keeps its k largest too.
    """

    alpha: float = Field(default=1.0, ge=0, le=2)
    beta: float = Field(default=0.5, ge=0, le=2)
    k: Size = 200
    _: KW_ONLY
    normalize: bool = False
    keep_per_target: bool = False

    space: ClassVar[WrittenSpace] = {
        "alpha": {"low": 0.0, "high": 1.6},
        "beta": {"low": 0.0, "high": 0.8},
        "k": {"low": 20, "high": 1000, "log": True},
        "normalize": [False, True],
        "keep_per_target": [False, True],
    }

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _fit(self, R: sparse.csr_array) -> None:
        self._adopt(item_products(R, [self._weights(self._walk(R, bounded(self.k, R.shape[1])))]))

    def _walk(self, R: sparse.csr_array, k: int) -> Lists:
        transposed = R.T.tocsr()
        counts = np.diff(transposed.indptr)
        discount = power(counts, -self.beta)
        items = search(transposed, R, k, power(np.diff(R.indptr), -self.alpha), discount)
        return Lists(items, power(counts, -self.alpha), discount)

    def _weights(self, walk: Lists) -> sparse.csr_array:
        k = bounded(self.k, len(walk.own))
        if self.normalize:
            walk = walk.scaled(power(walk.totals(k), -1))
        if not self.keep_per_target:
            return walk.band(0, k)
        # The neighbours under I · Bᵀ are the largest entries of B's columns.
        by_target, ones = walk.band(0, k).T.tocsr(), np.ones(len(walk.own))
        identity = sparse.eye_array(len(ones), format="csr")
        found = search(identity, by_target, k, NO_WEIGHTS, ones, include_self=True)
        return found.band(0, k, ones, ones).T.tocsr()

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        R, targets, depth = request
        for group in grouped((model.alpha, model.beta) for model in models):
            started = time.process_time()
            walk = models[group[0]]._walk(R, max(bounded(models[i].k, R.shape[1]) for i in group))
            walking = time.process_time() - started
            for index in group:
                started = time.process_time()
                scorer = item_products(R, [models[index]._weights(walk)]).scorer()
                seconds = walking + time.process_time() - started
                yield [index], scorer.ranks([Mix(0, 0)], targets, depth, seconds)
                del scorer  # before the next is built
            del walk
