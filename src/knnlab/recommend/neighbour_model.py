"""What the neighbour models share: sparse scoring, and the explanations of Section 6."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from knnlab.recommend.base import Recommender, positions
from knnlab.recommend.engine import Engine, rank_members
from knnlab.recommend.family import Member
from knnlab.recommend.ranks import Point, Ranks
from knnlab.recommend.scorer import Products


class NeighbourModel(Recommender):
    """A recommender whose scores are the two sparse products of `scorer`."""

    def explain(self, user: int, item: int) -> dict[int, float]:
        """The user's own preferences with their shares of s(user, item), largest first.

        A neighbour's term is divided among the preferences shared with that neighbour,
        so no other user appears. Preferences without a share are left out.
        """
        [u], [i] = self._rows(user), positions(item, self.R_.shape[1], "item")
        [A], R, item_weight, P, [B] = self._products
        known, row = R[[u]].indices, A[[u]]
        rows = R[row.indices]
        voters = rows[:, [i]].nonzero()[0]
        shared = rows[voters][:, known].toarray() * self._overlap_weight[known]
        terms = row.data[voters].astype(float) * item_weight[i]
        overlap = shared.sum(axis=1)
        shares = np.divide(terms, overlap, out=np.zeros_like(terms), where=overlap > 0) @ shared
        if B.nnz:
            shares += P[[u]].data * B[known][:, [i]].toarray().ravel()
        order = np.argsort(-shares, kind="stable")
        return {int(known[c]): float(shares[c]) for c in order if shares[c] > 0}

    def _adopt(self, products: Products, overlap_weight: np.ndarray | None = None) -> None:
        """Score with `products`. By default a neighbour's term is divided evenly."""
        self._products, self._scorer = products, products.scorer()
        even = np.ones(products.R.shape[1])
        self._overlap_weight = even if overlap_weight is None else overlap_weight

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._scorer.scores(users)

    def _top(self, users: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        return self._scorer.top(users, n)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k_users": users - 1, "k_items": items - 1}


class FamilyModel(NeighbourModel):
    """A neighbour model that is one member of Equation 3's family."""

    @abstractmethod
    def _member(self) -> Member: ...

    def _fit(self, R: sparse.csr_array) -> None:
        member = self._member()
        engine = Engine(R, [member])
        weight = engine.factors(member)["j"] if member.follows_paths else None
        self._adopt(engine.products(member), weight)

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        return rank_members(R, [cls(**point)._member() for point in points], targets)
