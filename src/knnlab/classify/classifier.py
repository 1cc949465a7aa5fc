"""Kernel-weighted KNN (Maia and Ara) as a scikit-learn classifier."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knnlab.classify import kernels
from knnlab.errors import InputError, nearest


class KernelKNNClassifier(ClassifierMixin, BaseEstimator):
    """g(x) = argmax_c Σ_i K(u_i) δ(c = y_i) over the k nearest rows i, with u a scaled distance.

    n_neighbors: k. With fewer training rows, all of them vote.
    kernel: "gaussian", "exponential", "epanechnikov", "tricube", "uniform" (the plain vote),
        "triangular", "biweight", "triweight", "cosine", "inverse", or a function of an array u.
    bandwidth: "next" for u = d / d(k+1), "range" for u = (d − d(1)) / (d(k) − d(1)),
        or a number h for u = d / h.
    truncate: whether kernels on [0, 1] are 0 past u = 1. False, with bandwidth 1, is the
        poster's formula as printed, which gives negative weights.
    metric, n_jobs: as for `sklearn.neighbors.NearestNeighbors`.

    >>> model = KernelKNNClassifier(n_neighbors=3).fit([[0], [4], [5], [6]], list("abbb"))
    >>> model.predict([[0.5]]).tolist()
    ['a']
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        kernel: str | kernels.Kernel = "tricube",
        bandwidth: kernels.Bandwidth = "next",
        *,
        truncate: bool = True,
        metric: str = "euclidean",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.truncate = truncate
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        size = min(self.n_neighbors + 1, len(y))
        search = NearestNeighbors(n_neighbors=size, metric=self.metric, n_jobs=self.n_jobs)
        self._search = search.fit(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The class with most weight; a tie goes to the first in `classes_`."""
        winners = self._votes(X).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the weight. Negative totals are first raised to a least of 0."""
        votes = self._votes(X)
        votes -= np.minimum(votes.min(axis=1, keepdims=True), 0)
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def _votes(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        distances, neighbours = self._search.kneighbors(X)
        u = kernels.scaled(distances.astype(float), self.n_neighbors, self.bandwidth)
        weights = kernels.weights(u, self.kernel, self.truncate)
        return kernels.votes(weights, self._labels[neighbours], len(self.classes_))

    def _validate_params(self) -> None:
        k, kernel, h = self.n_neighbors, self.kernel, self.bandwidth
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"n_neighbors must be a whole number from 1, not {k!r}.")
        if not callable(kernel) and kernel not in (*kernels.KERNELS, *kernels.KKNN_NAMES):
            raise InputError(f"There is no kernel {kernel!r}. {nearest(kernel, kernels.KERNELS)}")
        if h not in kernels.ADAPTIVE and not (isinstance(h, Real) and float(h) > 0):
            raise InputError(f"bandwidth must be 'next', 'range' or a number above 0, not {h!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
