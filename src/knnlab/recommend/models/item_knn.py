"""Item-based nearest neighbours (Deshpande and Karypis, 2004)."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.neighbours.family import Size
from knnlab.recommend.neighbours.plain_knn import Direction, PlainKNN
from knnlab.recommend.neighbours.scorer import Products, item_products
from knnlab.recommend.neighbours.similarity import Lists


@dataclass(config=PARAMETERS, eq=False)
class ItemKNN(PlainKNN):
    """Item-based: s(u, i) = Σ sim(j, i) over u's preferences j that have i ∈ KNN(j) (Eq. 4).

    Parameters
    ----------
    k
        How many similar items each item keeps as neighbours, or "all".
    normalize
        Whether the weights in each list are scaled to add up to 1 (SNorm+).
    direction
        Who keeps the list. With "target", the sum is of sim(i, j) over u's preferences j ∈ KNN(i).
    weighted
        If false, every neighbour weighs 1.
    include_self
        Whether an item may take a place in its own list.
    similarity
        sim(x, y): "cosine", "asymmetric", "jaccard", "tversky", "dot" or "correlation".
    shrinkage
        Added to the similarity's denominator, so that a small overlap counts for less.
    alpha
        The exponent of "asymmetric", or for "tversky" the weight of what only x has.
    beta
        For "tversky", the weight of what only y has.

    Examples
    --------
    >>> ItemKNN(k=1).fit([[1, 0], [1, 1]]).scores([0]).round(3).tolist()
    [[0.0, 1.0]]
    """

    k: Size = 500
    normalize: bool = True
    _: KW_ONLY
    direction: Direction = "source"
    weighted: bool = True

    space: ClassVar[WrittenSpace] = {
        "k": {"low": 5, "high": 1000, "log": True},
        "direction": ["source", "target"],
        "normalize": [False, True],
        "similarity": ["asymmetric", "cosine", "jaccard"],
        "alpha": {"low": 0.0, "high": 1.0},
        "shrinkage": [0, 10, 100, 1000],
    }

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": self._size("all", items)}

    def _lists(self, R: sparse.csr_array, k: Size) -> Lists:
        return self._search(R.T.tocsr(), R, self._size(k, R.shape[1]))

    def _arrange(self, R: sparse.csr_array, layers: list[sparse.csr_array]) -> Products:
        return item_products(R, [B if self.direction == "source" else B.T.tocsr() for B in layers])

    def _similarities(self, item: int) -> np.ndarray:
        """The item's own list."""
        own = self._B[[item]] if self.direction == "source" else self._B[:, [item]]
        return own.toarray().ravel()
