"""User-based nearest neighbours with cosine similarity (Sarwar et al., 2000)."""

from collections.abc import Sequence

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.engine import Engine, rank_members
from knnlab.recommend.family import Member, Size, preset
from knnlab.recommend.neighbour_model import FamilyModel
from knnlab.recommend.ranks import Point, Ranks
from knnlab.recommend.scorer import Products


@dataclass(config=PARAMETERS, eq=False)
class UserKNN(FamilyModel):
    """s(u, i) is the share of u's k nearest users who prefer i (Eq. 5).

    >>> UserKNN(k=2).fit([[1, 0], [1, 1], [1, 0]]).scores([0]).tolist()
    [[1.0, 0.5]]
    """

    k: Size = 50

    def _member(self) -> Member:
        return preset("user_based", k_users=self.k)

    def _fit(self, R: sparse.csr_array) -> None:
        self._adopt(self._equation_5(Engine(R, [self._member()])))

    def _equation_5(self, engine: Engine) -> Products:
        """Equation 3 counts each neighbour once per item j, and Equation 5 only once."""
        products = engine.products(self._member())
        products.A[0].data /= np.float32(engine.R.shape[1])
        return products

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        """S scales all of a user's scores alike. Without it, each k adds to the one before."""
        members = [preset("user_based", k_users=cls(**p).k, rescale="none") for p in points]
        return rank_members(R, members, targets)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k": users - 1}
