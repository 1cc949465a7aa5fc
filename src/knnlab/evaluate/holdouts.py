"""Repeated unstratified holdouts for classification."""

from typing import Any, NamedTuple

import numpy as np

from knnlab.evaluate.seeds import derived


class Holdout(NamedTuple):
    X_train: Any
    y_train: np.ndarray
    X_test: Any
    y_test: np.ndarray

    @property
    def overlap(self) -> float:
        """Test rows per training row, for the corrected test of Nadeau and Bengio."""
        return len(self.y_test) / len(self.y_train)


def holdout(X: Any, y: np.ndarray, number: int, test_share: float, seed: int) -> Holdout:
    """The dataset's holdout of this number, whichever method asks and whichever others exist."""
    order = np.random.default_rng(derived(seed, number)).permutation(len(y))
    n_test = min(max(1, round(test_share * len(y))), len(y) - 2)
    test, train = np.sort(order[:n_test]), np.sort(order[n_test:])
    return Holdout(X[train], y[train], X[test], y[test])
