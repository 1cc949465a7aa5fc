"""Chance, the baseline that any signal must beat."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import NonNegativeInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender


@dataclass(config=PARAMETERS, eq=False)
class Random(Recommender):
    """s(u, i) is uniform on (0, 1]. The seed and the user, or a newcomer's items, decide it.

    Parameters
    ----------
    seed
        The seed of its random numbers.
    """

    seed: NonNegativeInt = 0

    def _fit(self, R: sparse.csr_array) -> None:
        """There is nothing to learn."""

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._drawn([0, user] for user in users)

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return self._drawn([1, *items] for items in histories.tolil().rows)

    def _drawn(self, keys: Iterable[Sequence[int]]) -> np.ndarray:
        n = self.R_.shape[1]
        rows = [1 - np.random.default_rng([self.seed, *key]).random(n) for key in keys]
        return np.reshape(rows, (-1, n))
