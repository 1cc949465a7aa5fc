"""A split of labelled rows."""

from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from knnlab.data.prepared import Form
from knnlab.evaluate.seeds import derived

Features: TypeAlias = np.ndarray | sparse.csr_array


class Holdout(NamedTuple):
    X_train: Features
    y_train: np.ndarray
    X_test: Features
    y_test: np.ndarray
    categorical: np.ndarray | None = None
    form: Form = "poster"

    @property
    def overlap(self) -> float:
        """Test rows per training row, for the corrected test of Nadeau and Bengio."""
        return len(self.y_test) / len(self.y_train)


def drawn_for_test(n_rows: int, number: int, test_share: float, seed: int) -> np.ndarray:
    """Marks the test rows of the unstratified holdout of this number."""
    order = np.random.default_rng(derived(seed, number)).permutation(n_rows)
    is_test = np.zeros(n_rows, bool)
    is_test[order[: min(max(1, round(test_share * n_rows)), n_rows - 2)]] = True
    return is_test


def holdout(X: Features, y: np.ndarray, number: int, test_share: float, seed: int) -> Holdout:
    """The dataset's holdout of this number, whichever method asks and whichever others exist."""
    is_test = drawn_for_test(len(y), number, test_share, seed)
    return Holdout(X[~is_test], y[~is_test], X[is_test], y[is_test])
