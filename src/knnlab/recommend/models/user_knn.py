"""User-based nearest neighbours (Sarwar et al., 2000)."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender, Shapes, WrittenSpace
from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import Links
from knnlab.recommend.neighbours.plain_knn import Direction, PlainKNN
from knnlab.recommend.neighbours.scorer import Products
from knnlab.recommend.neighbours.search import nearest_k, overlaps, power
from knnlab.recommend.neighbours.similarity import Lists


@dataclass(config=PARAMETERS, eq=False)
class UserKNN(PlainKNN):
    """User-based: s(u, i) is the share of u's k nearest users who prefer i (Eq. 5).

    Parameters
    ----------
    k
        How many similar users each user keeps as neighbours, or "all".
    normalize
        Whether the weights in each list are scaled to add up to 1.
    direction
        Who keeps the list. With "source", each user v passes its items to the users in KNN(v).
    weighted
        If true, a neighbour weighs its similarity, and not 1.
    include_self
        Whether a user may take a place in their own list.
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
    >>> UserKNN(k=2).fit([[1, 0], [1, 1], [1, 0]]).scores([0]).tolist()
    [[1.0, 0.5]]
    """

    k: Size = 50
    _: KW_ONLY
    normalize: bool = True
    direction: Direction = "target"
    weighted: bool = False

    space: ClassVar[WrittenSpace] = {
        "k": {"low": 10, "high": 1000, "log": True},
        "direction": ["source", "target"],
        "normalize": [False, True],
        "weighted": [True],
        "similarity": ["asymmetric", "correlation", "cosine", "jaccard"],
        "alpha": {"low": 0.0, "high": 1.0},
        "shrinkage": [0, 3, 30],
    }

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": self._size("all", users)}

    def _fit(self, R: sparse.csr_array) -> None:
        lists = self._lists(R, self.k)
        if self.direction == "source":
            # A list can hold all of R's users, its keeper included, and have room for a newcomer.
            k, scale = bounded(self.k, R.shape[0] + 2), np.ones(R.shape[0])
            if self.normalize:
                scale = power((lists if self.weighted else lists.unweighted()).totals(k), -1)
            self._kept_to_beat = lists.side.to_beat(k) * np.where(lists.own > 0, lists.own, 1)
            self._kept_scale = scale
        self._adopt(self._arrange(R, self._layers(lists, [self.k], self.normalize)))

    def _lists(self, R: sparse.csr_array, k: Size) -> Lists:
        return self._search(R, R.T.tocsr(), self._size(k, R.shape[0]))

    def _arrange(self, R: sparse.csr_array, layers: list[sparse.csr_array]) -> Products:
        A = [layer if self.direction == "target" else layer.T.tocsr() for layer in layers]
        nothing = sparse.csr_array((R.shape[0], 1)), [sparse.csr_array((1, R.shape[1]))]
        return Products(A, R, np.ones(R.shape[1]), *nothing)

    def _totals_move_ranks(self) -> bool:
        """The total of a user's own list scales all of that user's scores alike."""
        return self.normalize and self.direction == "source"

    def _n_links(self) -> int:
        return 1

    def _saved(self) -> Shapes:
        kept = {"kept_to_beat": self.R_.shape[:1], "kept_scale": self.R_.shape[:1]}
        return super()._saved() | (kept if self.direction == "source" else {})

    def _links(self, histories: sparse.csr_array) -> Links:
        nothing = sparse.csr_array((histories.shape[0], 1))
        if self.direction == "target":
            return self._own_lists(histories, self.R_, self._transposed), nothing
        # A newcomer joins each list whose last neighbour they beat. No list's total changes.
        formula = self._formula(
            np.diff(self.R_.indptr), np.diff(histories.indptr), self.R_.shape[1]
        )
        shared = overlaps(histories, self._transposed, np.ones(self.R_.shape[1]))
        similarity = formula.mirrored().of(shared)
        weights = (similarity > self._kept_to_beat) * (similarity if self.weighted else 1)
        return sparse.csr_array(weights * self._kept_scale), nothing

    def _own_lists(
        self, histories: sparse.csr_array, R: sparse.csr_array, transposed: sparse.csr_array
    ) -> sparse.csr_array:
        """The weights of each newcomer's k nearest users in R."""
        formula = self._formula(np.diff(histories.indptr), np.diff(R.indptr), R.shape[1])
        similarity = formula.of(overlaps(histories, transposed, np.ones(R.shape[1])))
        is_near = nearest_k(similarity, bounded(self.k, R.shape[0] + 1))
        weights = is_near * (similarity.astype(float) if self.weighted else 1.0)
        if self.normalize:
            weights *= power(weights.sum(axis=1), -1)[:, None]
        return sparse.csr_array(weights)

    def _similarities(self, item: int) -> np.ndarray:
        return Recommender._similarities(self, item)
