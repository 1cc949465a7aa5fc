"""UB+IB, the paper's linear ensemble of the user-based and item-based scores."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.engine import Engine
from knnlab.recommend.family import Size
from knnlab.recommend.item_knn import ItemKNN
from knnlab.recommend.neighbour_model import NeighbourModel
from knnlab.recommend.ranks import Point, Ranks
from knnlab.recommend.scorer import Mix, Products
from knnlab.recommend.user_knn import UserKNN


@dataclass(config=PARAMETERS, eq=False)
class UserItemEnsemble(NeighbourModel):
    """s(u, i) = λ s_UB(u, i) + (1 − λ) s_IB(u, i), with λ the `user_weight` and SNorm+."""

    k_users: Size = 50
    k_items: Size = 500
    user_weight: Annotated[float, Field(ge=0, le=1)] = 0.75

    def _fit(self, R: sparse.csr_array) -> None:
        products = _both_parts(R, [self.k_users], [self.k_items])
        products.A[0].data *= self.user_weight
        products.B[0].data *= 1 - self.user_weight
        self._adopt(products)

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        models = [cls(**point) for point in points]
        k_users = list(dict.fromkeys(model.k_users for model in models))
        k_items = list(dict.fromkeys(model.k_items for model in models))
        mixes = [
            Mix(
                k_users.index(m.k_users), k_items.index(m.k_items), m.user_weight, 1 - m.user_weight
            )
            for m in models
        ]
        return _both_parts(R, k_users, k_items).scorer().ranks(mixes, targets)


def _both_parts(R: sparse.csr_array, k_users: Sequence[Size], k_items: Sequence[Size]) -> Products:
    """The user-based model's part at each of its k's, beside the item-based model's."""
    user_models = [UserKNN(k) for k in k_users]
    item_members = [ItemKNN(k)._member() for k in k_items]
    users, items = Engine(R, [model._member() for model in user_models]), Engine(R, item_members)
    user_parts = [model._equation_5(users) for model in user_models]
    A = [part.A[0] for part in user_parts]
    return Products(
        A, R, user_parts[0].item_weight, R, [items.products(m).B[0] for m in item_members]
    )
