"""A recommender of your own is a class with `fit` and `scores`. In config.yaml:

algorithms:
  svd: {model: "examples/svd.py:PureSVD", label: PureSVD, grid: {factors: [4, 8, 16, 32]}}
"""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd


class PureSVD:
    """Projects a user's preferences onto the leading singular vectors of R."""

    def __init__(self, factors: int = 16, seed: int = 0) -> None:
        self.factors, self.seed = factors, seed

    def fit(self, R: sparse.csr_array) -> "PureSVD":
        """R is users × items, with a 1 for each preference."""
        self.R = R
        _, _, self.directions = randomized_svd(R, self.factors, random_state=self.seed)
        return self

    def scores(self, users: np.ndarray) -> np.ndarray:
        """One row per user and one column per item. Higher is better; mask nothing."""
        return self.R[users] @ self.directions.T @ self.directions
