"""A member of Equation 3's family as a recommender."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from knnlab.recommend.base import Shapes
from knnlab.recommend.matrices import scaled
from knnlab.recommend.neighbours.engine import Engine, count_weights, rank_members
from knnlab.recommend.neighbours.family import Member, bounded
from knnlab.recommend.neighbours.model import Links, NeighbourModel
from knnlab.recommend.neighbours.search import nearest_k, overlaps, power
from knnlab.recommend.ranks import RankingRequest, Shared


class FamilyModel(NeighbourModel):
    @abstractmethod
    def _member(self) -> Member: ...

    def _fit(self, R: sparse.csr_array) -> None:
        member = self._member()
        engine = Engine(R, [member])
        f, k = engine.factors(member), bounded(member.k_users, R.shape[0] + 1)
        self._adopt(engine.products(member), f["j"] if member.follows_paths else None)
        self._kept_f_v, self._kept_f_j = f["v"], f["j"]  # for `_links`
        self._kept_to_beat = engine.users.to_beat(k)

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        return rank_members([model._member() for model in models], request)

    def _n_links(self) -> int:
        return self.R_.shape[1] if self._member().follows_paths else 1

    def _saved(self) -> Shapes:
        users, items = self.R_.shape
        kept = {"kept_f_v": (users,), "kept_f_j": (items,), "kept_to_beat": (users,)}
        return super()._saved() | kept

    def _links(self, histories: sparse.csr_array) -> Links:
        """Equation 3 for a new u, with every other count, list and density as it was fitted."""
        member, transposed = self._member(), self._transposed
        item_counts = np.diff(transposed.indptr)
        W = count_weights(member, np.diff(self.R_.indptr), item_counts)
        own = count_weights(member, np.diff(histories.indptr), item_counts)
        overlap = overlaps(histories, transposed, W["j"])
        chosen = nearest_k(overlap * W["v"], bounded(member.k_users, self.R_.shape[0] + 1))
        choosing = overlap * own["v"][:, None] > self._kept_to_beat
        f_u = own["u"] if member.p_g else np.ones(len(overlap))
        if member.rescale == "u":
            terms = own["u"][:, None] * overlap * W["v"] if member.p_g else 1
            f_u = f_u * power((chosen * terms).sum(axis=1), -1)
        if member.follows_paths:
            P = scaled(histories, f_u)
            if not member.keeps_weight("j"):
                overlap = overlaps(histories, transposed, self._kept_f_j)
        else:
            P, overlap = sparse.csr_array(f_u[:, None]), self._kept_f_j.sum()
        N = member.weight("u") * chosen + member.weight("v") * choosing
        return sparse.csr_array(N * f_u[:, None] * overlap * self._kept_f_v), P

    def _similarities(self, item: int) -> np.ndarray:
        """sim(item, j) of Equation 7."""
        transposed = self._transposed
        W = count_weights(self._member(), np.diff(self.R_.indptr), np.diff(transposed.indptr))
        return W["i"][item] * overlaps(transposed[[item]], self.R_, W["v"])[0] * W["j"]
