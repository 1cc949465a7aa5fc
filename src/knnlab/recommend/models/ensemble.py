"""UB+IB, the paper's linear ensemble of the user-based and item-based scores."""

import time
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender, WrittenSpace
from knnlab.recommend.models.item_knn import ItemKNN
from knnlab.recommend.models.user_knn import UserKNN
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import Links, NeighbourModel
from knnlab.recommend.neighbours.plain_knn import PlainKNN
from knnlab.recommend.neighbours.scorer import Mix, Products
from knnlab.recommend.ranks import RankingRequest, Shared


@dataclass(config=PARAMETERS, eq=False)
class UserItemEnsemble(NeighbourModel):
    """UB+IB: s(u, i) = λ s_UB(u, i) + (1 − λ) s_IB(u, i), of `UserKNN` and `ItemKNN`.

    Parameters
    ----------
    k_users
        How many similar users each user keeps as neighbours, or "all".
    k_items
        How many similar items each item keeps as neighbours, or "all".
    user_weight
        λ, from 0 to 1.
    """

    k_users: Size = 50
    k_items: Size = 500
    user_weight: Annotated[float, Field(ge=0, le=1)] = 0.75

    space: ClassVar[WrittenSpace] = {
        "k_users": {"low": 10, "high": 1000, "log": True},
        "k_items": {"low": 5, "high": 1000, "log": True},
        # The two scores have different scales, so the weight needs points near 1.
        "user_weight": [0, 0.25, 0.5, 0.75, 0.9, 0.97, 1],
    }

    def _fit(self, R: sparse.csr_array) -> None:
        products = _both_parts(R, [self.k_users], [self.k_items])
        products.A[0].data *= self.user_weight
        products.B[0].data *= 1 - self.user_weight
        self._adopt(products)

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        (R, targets, depth), started = request, time.process_time()
        k_users = list(dict.fromkeys(model.k_users for model in models))
        k_items = list(dict.fromkeys(model.k_items for model in models))
        mixes = [
            Mix(
                k_users.index(m.k_users), k_items.index(m.k_items), m.user_weight, 1 - m.user_weight
            )
            for m in models
        ]
        scorer = _both_parts(R, k_users, k_items).scorer()
        yield range(len(models)), scorer.ranks(mixes, targets, depth, time.process_time() - started)

    def _links(self, histories: sparse.csr_array) -> Links:
        lists = UserKNN(self.k_users)._own_lists(histories, self.R_, self._transposed)
        return self.user_weight * lists, histories

    def _similarities(self, item: int) -> np.ndarray:
        if self.user_weight == 1 or self.k_items == 0:
            return Recommender._similarities(self, item)
        return super()._similarities(item) / (1 - self.user_weight)


def _both_parts(R: sparse.csr_array, k_users: Sequence[Size], k_items: Sequence[Size]) -> Products:
    """The user-based model's part at each of its k's, beside the item-based model's."""

    def layers(model: PlainKNN, sizes: Sequence[Size]) -> list[sparse.csr_array]:
        lists = model._lists(R, max(bounded(k, max(R.shape)) for k in sizes))
        return [model._layers(lists, [k], normalize=True)[0] for k in sizes]

    return Products(
        layers(UserKNN(), k_users), R, np.ones(R.shape[1]), R, layers(ItemKNN(), k_items)
    )
