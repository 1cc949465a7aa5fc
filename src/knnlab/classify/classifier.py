"""Kernel-weighted KNN (Maia and Ara) as a scikit-learn classifier."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from knnlab.classify import kernels
from knnlab.classify.nearest import NearestRows, searched
from knnlab.core.errors import InputError, nearest


class KernelKNNClassifier(ClassifierMixin, BaseEstimator):
    """g(x) = argmax_c Σ_i K(u_i) δ(c = y_i) over the k nearest rows i, with u a scaled distance.

    Parameters
    ----------
    n_neighbors
        k, the number of rows that vote. With fewer training rows, all of them vote.
    kernel
        K: "gaussian", "exponential", "epanechnikov", "tricube", "uniform" (the plain vote),
        "triangular", "biweight", "triweight", "cosine", "inverse", or a function of an array u.
    bandwidth
        "next" for u = d / d(k+1), "range" for u = (d − d(1)) / (d(k) − d(1)), or a number h for u =
        d / h.
    truncate
        Whether kernels on [0, 1] are 0 past u = 1. False, with bandwidth 1, is the poster's formula
        as printed, which gives negative weights.
    metric
        As for `sklearn.neighbors.KNeighborsClassifier`. With "precomputed", X holds distances to
        the training rows; a sparse X needs k + 1 in each row for the bandwidth "next", and
        otherwise k. With "nan_euclidean", X may hold NaN, and a neighbour that has no feature in
        common with the row votes only if none has.
    p
        The power of the metric "minkowski".
    metric_params
        Further arguments of the metric.
    n_jobs
        How many jobs search for neighbours at once.

    Examples
    --------
    >>> model = KernelKNNClassifier(n_neighbors=3).fit([[0], [4], [5], [6]], list("abbb"))
    >>> model.predict([[0.5]]).tolist()
    ['a']
    """

    space: ClassVar[dict[str, Any]] = {
        "n_neighbors": {"low": 1, "high": 100, "log": True},
        "kernel": ["uniform", "gaussian", "exponential", "epanechnikov", "tricube", "inverse"],
    }

    def __init__(
        self,
        n_neighbors: int = 3,
        kernel: str | kernels.Kernel = "tricube",
        bandwidth: kernels.Bandwidth = "next",
        *,
        truncate: bool = True,
        metric: str | Callable[..., float] = "euclidean",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.truncate = truncate
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, **self._accepted())
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self._search = NearestNeighbors(
            n_neighbors=min(self.n_neighbors + 1, len(y)),
            metric=self.metric,
            p=self.p,
            metric_params=self.metric_params,
            n_jobs=self.n_jobs,
        ).fit(X)
        self._rows, self.n_samples_fit_ = X, len(y)
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[np.ndarray, np.ndarray] | np.ndarray:
        """The distances and positions of each row's nearest training rows, as in scikit-learn.

        Without X these are the training rows' own neighbours, among which none counts itself.
        """
        check_is_fitted(self)
        if X is not None:
            X = validate_data(self, X, reset=False, **self._accepted())
        if n_neighbors is None:
            others = self.n_samples_fit_ - 1 if X is None else self.n_samples_fit_
            n_neighbors = min(self.n_neighbors, others)
        check_scalar(n_neighbors, "n_neighbors", Integral, min_val=1)
        found = self._of_own_rows(n_neighbors) if X is None else self._nearest(X, n_neighbors)
        return found if return_distance else found[1]

    def predict(self, X: Any) -> np.ndarray:
        """The class with most weight; a tie goes to the first in `classes_`."""
        return self._decide(X)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the weight. Negative totals are first raised to a least of 0."""
        votes, _ = self._votes(X)
        return kernels.shares(votes)

    def explain(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The positions of each row's k neighbours, nearest first, and their weights.

        Summed by class, the weights are the vote. Where the plain vote decides, each is 1.
        """
        positions, weights, _ = self._weighted(X)
        return positions, weights

    def _decide(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and whether the plain vote gave it because all weights vanished."""
        votes, is_plain = self._votes(X)
        return self.classes_[votes.argmax(axis=1)], is_plain

    def _votes(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        positions, weights, is_plain = self._weighted(X)
        return kernels.votes(weights, self._labels[positions], len(self.classes_)), is_plain

    def _weighted(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **self._accepted())
        size = self.n_neighbors + 1 if self.bandwidth == "next" else self.n_neighbors
        distances, neighbours = self._nearest(X, min(size, self.n_samples_fit_))
        # nan_euclidean gives NaN, which sorts last, for rows that have no feature in common.
        is_apart = np.isnan(distances[:, : self.n_neighbors])
        distances = np.nan_to_num(np.fmax.accumulate(distances.astype(float), axis=1))
        u = kernels.scaled(distances, self.n_neighbors, self.bandwidth)
        weights, is_plain = kernels.weights(u, self.kernel, self.truncate)
        weights[is_apart & ~is_apart[:, :1]] = 0
        return neighbours[:, : self.n_neighbors], weights, is_plain

    def _nearest(self, X: Any, k: int) -> NearestRows:
        is_graph = self.metric == "precomputed" and sparse.issparse(X)  # which may hold no more
        return searched(self._search, X, k, k if is_graph else self.n_samples_fit_, k + 1)

    def _of_own_rows(self, k: int) -> NearestRows:
        distances, positions = self._nearest(self._rows, k + 1)
        is_itself = positions == np.arange(len(positions))[:, None]
        others = np.argsort(is_itself, axis=1, kind="stable")[:, :k]
        return np.take_along_axis(distances, others, 1), np.take_along_axis(positions, others, 1)

    def _accepted(self) -> dict[str, Any]:
        finite = "allow-nan" if self.metric == "nan_euclidean" else True
        return {"accept_sparse": "csr", "ensure_all_finite": finite}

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
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        tags.input_tags.sparse = self.metric != "nan_euclidean"
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
