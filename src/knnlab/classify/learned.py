"""Nearest neighbours whose weights are solved for: local kernel ridge regression."""

from collections.abc import Callable, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knnlab.classify import kernels, nearest
from knnlab.core.errors import InputError

BLOCK_ROWS, BLOCK_CELLS = 32, 2**19  # the most rows, and distances, that a thread takes at once
LEAST_RIDGE = 1e-8  # below it, rounding would set the weights of duplicates
FARTHEST = 500  # exp(−this) is still well above the smallest number


class Neighbourhoods(NamedTuple):
    """Of a block of rows x. Distances are ‖a − b‖² / m, and the nearest neighbour comes first."""

    positions: np.ndarray
    to_x: np.ndarray
    among: np.ndarray  # packed, as `solver` describes


class LearnedKNNClassifier(ClassifierMixin, BaseEstimator):
    """g(x) = argmax_c Σ_i w_i δ(y_i = c) over the k nearest rows N, with (K_NN + ridge·I) w = K_Nx.

    K(a, b) = exp(−gamma · ‖a − b‖² / m), where m is the mean squared distance between two training
    rows. Neighbours that resemble each other share their weight, and a weight may be negative.
    This is local learning (Bottou and Vapnik, 1992) with kernel ridge regression.

    Parameters
    ----------
    n_neighbors
        k, the number of rows that vote. With fewer training rows, all of them vote.
    gamma
        How fast K falls with distance. It is above 0, and does not depend on the scale of X.
    ridge
        At least 1e-8. The larger it is, the more each neighbour is weighed alone, by K(x_i, x).

    Examples
    --------
    >>> model = LearnedKNNClassifier().fit([[0], [4], [4], [4]], list("abbb"))
    >>> model.predict([[1.5]]).tolist()
    ['a']
    """

    space: ClassVar[dict[str, Any]] = {
        "n_neighbors": {"low": 10, "high": 300, "log": True},
        "gamma": {"low": 0.1, "high": 10.0, "log": True},
        "ridge": {"low": 0.003, "high": 3.0, "log": True},
    }

    def __init__(self, n_neighbors: int = 100, gamma: float = 1.0, ridge: float = 0.1) -> None:
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.ridge = ridge

    def fit(self, X: Any, y: Any) -> Self:
        from knnlab.classify import solver  # Numba is slow to import

        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._rows = solver.SparseRows(X) if sparse.issparse(X) else solver.DenseRows(X)
        self.n_samples_fit_ = n = len(y)
        # Σ ‖a − b‖² over the n (n − 1) pairs is 2 n² times the total variance.
        m = 2 * n * self._rows.variance / max(n - 1, 1)
        self.mean_squared_distance_ = float(m) or 1.0  # if all rows are equal, any m will do
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The class with most weight; a tie goes to the first in `classes_`."""
        [votes] = shared_votes(self, [self], X)
        return self.classes_[votes.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the weight. Negative totals are first raised to a least of 0."""
        [votes] = shared_votes(self, [self], X)
        return kernels.shares(votes)

    def explain(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The positions of each row's k neighbours, nearest first, and their weights w.

        Summed by class, the weights are the vote.
        """
        blocks = self._in_blocks(X, lambda near: (near.positions, self._weights(near)))
        positions, weights = zip(*blocks, strict=True)
        return np.vstack(positions), np.vstack(weights)

    def _weights(self, near: Neighbourhoods) -> np.ndarray:
        from knnlab.classify import solver

        k, gamma = min(self.n_neighbors, near.positions.shape[1]), float(self.gamma)
        K_NN = -gamma * near.among[:, : k * (k + 1) // 2]
        np.exp(K_NN, out=K_NN)
        # Far from all rows K_Nx would underflow. A common factor keeps it, and changes no share.
        least = near.to_x[:, :1]
        exponents = gamma * (near.to_x[:, :k] - least) + np.minimum(gamma * least, FARTHEST)
        return solver.solve(K_NN, float(self.ridge), np.exp(-exponents))

    def _in_blocks(self, X: Any, work: Callable[[Neighbourhoods], Any]) -> list[Any]:
        """What `work` makes of each block. No row's result depends on the others, or on threads."""
        from knnlab.core.compiled import on_threads

        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64)
        k, m = min(int(self.n_neighbors), self.n_samples_fit_), self.mean_squared_distance_
        size = int(np.clip(BLOCK_CELLS // max(self.n_samples_fit_, k * k), 1, BLOCK_ROWS))

        def block(first: int) -> Any:
            distances = self._rows.distances_from(X[first : first + size])
            if not np.isfinite(m) or not np.isfinite(distances.max()):
                raise InputError("The squared distances between rows overflow. Scale X down.")
            positions = np.array([nearest.among(row, k) for row in distances])
            among = self._rows.distances_among(positions)
            among /= m
            to_x = np.take_along_axis(distances, positions, axis=1) / m
            return work(Neighbourhoods(positions, to_x, among))

        return on_threads(block, range(0, X.shape[0], size))

    def _validate_params(self) -> None:
        k, gamma, ridge = self.n_neighbors, self.gamma, self.ridge
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"n_neighbors must be a whole number from 1, not {k!r}.")
        if not (isinstance(gamma, Real) and 0 < float(gamma) < inf):
            raise InputError(f"gamma must be a finite number above 0, not {gamma!r}.")
        if not (isinstance(ridge, Real) and LEAST_RIDGE <= float(ridge) < inf):
            raise InputError(f"ridge must be a finite number from {LEAST_RIDGE}, not {ridge!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def shared_votes(
    widest: LearnedKNNClassifier, voters: Sequence[LearnedKNNClassifier], X: Any
) -> np.ndarray:
    """Voters × rows × classes. Only `widest`, which has the largest k, is fitted and searches."""

    def votes(near: Neighbourhoods) -> list[np.ndarray]:
        labels, n_classes = widest._labels[near.positions], len(widest.classes_)
        return [kernels.votes(voter._weights(near), labels, n_classes) for voter in voters]

    return np.concatenate(widest._in_blocks(X, votes), axis=1)
