"""Item-based nearest neighbours on what items say of themselves."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.context import Context, Unmet
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import item_products
from knnlab.recommend.neighbours.search import NO_WEIGHTS, search
from knnlab.recommend.ranks import BLOCK_CELLS


@dataclass(config=PARAMETERS, eq=False)
class ContentKNN(NeighbourModel):
    """s(u, i) = Σ cos(f_i, f_j) over u's preferences j ∈ KNN(i), for the items' features f.

    If the items have vectors, f is those.

    Parameters
    ----------
    k
        How many similar items each item keeps as neighbours, or "all". An item needs no preference
        to have some.
    """

    k: Size = 200

    needs: ClassVar = frozenset({"items"})
    space: ClassVar[WrittenSpace] = {"k": {"low": 5, "high": 2000, "log": True}}

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Learn from R and from `context.vectors` or `features`, whose rows have length 1."""
        if context is None or context.features is None:
            raise InputError("ContentKNN needs features. Give knnlab.fit an `item_table`.")
        if context.vectors is None and not context.features.shape[1]:
            raise Unmet(
                "ContentKNN needs features, which the data lacks. Set `text_columns`, "
                "`tag_columns` or `vector_column`."
            )
        has_vectors = context.vectors is not None
        self._features = context.vectors if has_vectors else sparse.csr_array(context.features)
        return super().fit(R)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": items - 1}

    def _fit(self, R: sparse.csr_array) -> None:
        F, n = vars(self).pop("_features"), R.shape[1]
        if F.shape[0] != n:
            raise InputError(f"There are features for {F.shape[0]:,} items, and R has {n:,}.")
        k = bounded(self.k, n)
        if sparse.issparse(F):
            found = search(F, F.T.tocsr(), k, NO_WEIGHTS, np.ones(n))
            neighbours = found.band(0, k, found.unit, found.unit)
        else:
            neighbours = _nearest_vectors(F, k)
        self._adopt(item_products(R, [neighbours.T.tocsr()]))

    def _similarities(self, item: int) -> np.ndarray:
        """The item's own list."""
        return self._B[:, [item]].toarray().ravel()


def _nearest_vectors(V: np.ndarray, k: int) -> sparse.csr_array:
    """Each row's k largest cosines above 0 with other rows. Of equals, the earlier is kept."""
    size, blocks = max(1, BLOCK_CELLS // len(V)), []
    for first in range(0, len(V), size):
        cosines = np.maximum(V[first : first + size] @ V.T, 0).astype(np.float32)
        np.fill_diagonal(cosines[:, first:], 0)
        beyond = np.argsort(-cosines, axis=1, kind="stable")[:, k:]
        np.put_along_axis(cosines, beyond, 0, axis=1)
        blocks.append(sparse.csr_array(cosines))
    return sparse.vstack(blocks, "csr")
