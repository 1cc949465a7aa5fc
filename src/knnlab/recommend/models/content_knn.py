"""Item-based nearest neighbours on what items say of themselves."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.memory import require_memory
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import item_products
from knnlab.recommend.neighbours.search import BYTES_PER_NEIGHBOUR, keep_largest

BLOCK_CELLS = 2**23


@dataclass(config=PARAMETERS, eq=False)
class ContentKNN(NeighbourModel):
    """s(u, i) = Σ cos(f_i, f_j) over u's preferences j ∈ KNN(i), for the rows f of `features`.

    k: the neighbours that each item keeps. An item needs no preference to have some.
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

    def scores_new(self, histories: Any, context: Context | None = None) -> np.ndarray:
        return super().scores_new(histories)

    def explain_new(
        self, history: Any, item: int, context: Context | None = None
    ) -> dict[int, float]:
        return super().explain_new(history, item)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _fit(self, R: sparse.csr_array) -> None:
        F, n = vars(self).pop("_features"), R.shape[1]
        if F.shape[0] != n:
            raise InputError(f"There are features for {F.shape[0]:,} items, and R has {n:,}.")
        k, step, transposed, lists = bounded(self.k, n), max(1, BLOCK_CELLS // n), F.T.tocsr(), []
        require_memory(n * k * BYTES_PER_NEIGHBOUR, f"Keeping {n * k:,} neighbours", "Lower k.")
        for first in range(0, n, step):
            cosines = (F[first : first + step] @ transposed).astype(np.float32)
            own = np.arange(first, first + cosines.shape[0]).repeat(np.diff(cosines.indptr))
            cosines.data[(cosines.indices == own) | (cosines.data < 0) | (k == 0)] = 0
            keep_largest(cosines, k)
            lists.append(cosines.copy())  # without the room of the entries that went
        self._adopt(item_products(R, [sparse.vstack(lists).T.tocsr()]))

    def _similarities(self, item: int) -> np.ndarray:
        """The item's own list."""
        return self._products.B[0][:, [item]].toarray().ravel()
