"""A recommender that stops early. It gets a search even though it has no grid.

algorithms:
  descent: {model: "examples/early_stopping.py:Descent"}
"""

from typing import Any

import numpy as np
from scipy import sparse


class Descent:
    """Gradient descent on ‖R − R W‖², with a zero diagonal in W. Too many steps overfit."""

    needs = frozenset({"validation"})

    def __init__(self, epochs: int = 200, patience: int = 10) -> None:
        self.epochs, self.patience = epochs, patience

    def fit(self, R: sparse.csr_array, context: Any) -> None:
        """In the search, `validate` scores the model. The final fit has none, and gets `epochs`."""
        gram = (R.T @ R).toarray()
        step = 1 / gram.sum(axis=0).max()
        self.R, self.weights, best = R, np.zeros_like(gram), -np.inf
        for epoch in range(1, self.epochs + 1):
            self.weights += step * (gram - gram @ self.weights)
            np.fill_diagonal(self.weights, 0)
            if context.validate is None:
                continue
            if (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, self.weights.copy(), {"epochs": epoch}
            elif epoch >= self.chosen_["epochs"] + self.patience:
                break
        if context.validate:
            self.weights = kept  # so that the trial is scored at its best epoch

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.R[users] @ self.weights
