"""Item-based nearest neighbours with cosine similarity (Deshpande and Karypis, 2004)."""

from pydantic.dataclasses import dataclass

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.family import Member, Size, preset
from knnlab.recommend.neighbour_model import FamilyModel


@dataclass(config=PARAMETERS, eq=False)
class ItemKNN(FamilyModel):
    """s(u, i) = Σ cos(j, i) over u's preferences j that have i ∈ KNN(j) (Eq. 4).

    With `normalize` (SNorm+), the similarities in each KNN(j) are scaled to add up to 1.

    >>> ItemKNN(k=1).fit([[1, 0], [1, 1]]).scores([0]).round(3).tolist()
    [[0.0, 1.0]]
    """

    k: Size = 500
    normalize: bool = True

    def _member(self) -> Member:
        return preset("item_based" if self.normalize else "item_based_unnormalised", k_items=self.k)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}
