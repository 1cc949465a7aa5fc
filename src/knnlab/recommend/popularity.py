"""pop, the baseline that is the same for everyone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender


@dataclass(config=PARAMETERS, eq=False)
class Popularity(Recommender):
    """s(u, i) = c(i), the number of users who prefer i."""

    def _fit(self, R: sparse.csr_array) -> None:
        self._counts = R.sum(axis=0)

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self._counts, (len(users), 1))

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return np.tile(self._counts, (histories.shape[0], 1))

    def _restore(self, state: Mapping[str, Any]) -> None:
        super()._restore(state)
        self._counts = self.R_.sum(axis=0)
