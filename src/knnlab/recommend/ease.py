"""EASE, a linear item model in closed form (Steck, 2019)."""

import numpy as np
from pydantic import PositiveFloat
from pydantic.dataclasses import dataclass
from scipy import linalg, sparse

from knnlab.recommend.base import PARAMETERS, Recommender
from knnlab.recommend.memory import require_memory

BYTES_PER_PAIR = 24  # the Gram matrix, sparse and dense, and its inverse


@dataclass(config=PARAMETERS, eq=False)
class EASE(Recommender):
    """s = R B, where B minimises ‖R − R B‖² + regularization · ‖B‖² and has a zero diagonal."""

    regularization: PositiveFloat = 300.0

    def _fit(self, R: sparse.csr_array) -> None:
        n = R.shape[1]
        remedy = "Use a neighbour model, or fewer items."
        require_memory(BYTES_PER_PAIR * n**2, f"EASE on {n:,} items", remedy)
        gram = (R.T @ R).toarray().astype(float)
        gram[np.diag_indices(n)] += self.regularization
        B = linalg.inv(gram, overwrite_a=True, assume_a="pos")
        B /= -B.diagonal().copy()
        np.fill_diagonal(B, 0)
        self._B = B.astype(np.float32, order="C")

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self.R_[users] @ self._B
