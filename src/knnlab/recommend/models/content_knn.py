"""Item-based nearest neighbours on what items say of themselves."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import item_products
from knnlab.recommend.neighbours.search import NO_WEIGHTS, search


@dataclass(config=PARAMETERS, eq=False)
class ContentKNN(NeighbourModel):
    """s(u, i) = Σ cos(f_i, f_j) over u's preferences j ∈ KNN(i), for the items' features f.

    Parameters
    ----------
    k
        How many similar items each item keeps as neighbours, or "all". An item needs no preference
        to have some.
    """

    k: Size = 200

    needs: ClassVar = frozenset({"items", "features"})
    space: ClassVar[WrittenSpace] = {"k": {"low": 5, "high": 2000, "log": True}}

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Learn from R and from `context.features`, which has a row of length 1 for each item."""
        if context is None or context.features is None:
            raise InputError("ContentKNN needs features. Give knnlab.fit an `item_table`.")
        self._features = sparse.csr_array(context.features)
        return super().fit(R)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _fit(self, R: sparse.csr_array) -> None:
        F, n = vars(self).pop("_features"), R.shape[1]
        if F.shape[0] != n:
            raise InputError(f"There are features for {F.shape[0]:,} items, and R has {n:,}.")
        k, transposed = bounded(self.k, n), F.T.tocsr()
        found = search(F, transposed, k, NO_WEIGHTS, np.ones(n))
        self._adopt(item_products(R, [found.band(0, k, found.unit, found.unit).T.tocsr()]))

    def _similarities(self, item: int) -> np.ndarray:
        """The item's own list."""
        return self._B[:, [item]].toarray().ravel()
