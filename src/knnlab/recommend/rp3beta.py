"""RP3β, a three-step random walk that discounts popular items (Paudel et al., 2016)."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.family import Size, bounded
from knnlab.recommend.neighbour_model import NeighbourModel
from knnlab.recommend.neighbours import power, search
from knnlab.recommend.ranks import Point, Ranks, grouped, in_grid_order
from knnlab.recommend.scorer import Mix, Products


@dataclass(config=PARAMETERS, eq=False)
class RP3beta(NeighbourModel):
    """s(u, i) = Σ_j R_uj B_ji, where B_ji = c(i)^−β Σ_v R_vj R_vi (c(j) c(v))^−α.

    Each row of B keeps its k largest entries off the diagonal.
    """

    alpha: float = Field(default=1.0, ge=0, le=2)
    beta: float = Field(default=0.5, ge=0, le=2)
    k: Size = 200

    def _fit(self, R: sparse.csr_array) -> None:
        self._adopt(self._walk(R, [self.k]))

    def _walk(self, R: sparse.csr_array, sizes: Sequence[Size]) -> Products:
        transposed, (n_users, n_items) = R.T.tocsr(), R.shape
        counts, ks = np.diff(transposed.indptr), [bounded(k, n_items) for k in sizes]
        discount = power(counts, -self.beta)
        items = search(transposed, R, max(ks), power(np.diff(R.indptr), -self.alpha), discount)
        B = [items.band(0, k, power(counts, -self.alpha), discount) for k in ks]
        return Products([sparse.csr_array((n_users, n_users))], R, np.ones(n_items), R, B)

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        models, parts = [cls(**point) for point in points], []
        for group in grouped((model.alpha, model.beta) for model in models):
            scorer = models[group[0]]._walk(R, [models[index].k for index in group]).scorer()
            parts.append((group, scorer.ranks([Mix(0, k) for k in range(len(group))], targets)))
        return in_grid_order(parts)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}
