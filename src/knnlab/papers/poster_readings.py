"""The readings of the poster on one holdout. One search serves every kernel, bandwidth and k."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors

from knnlab.classify import kernels
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.holdouts import Holdout, Rows

KERNEL_OF = {
    "knn": "uniform",
    "gaussian": "gaussian",
    "exponential": "exponential",
    "epanechnikov": "epanechnikov",
    "tricube": "tricube",
}


class Setting(NamedTuple):
    k: int
    kernel: str
    bandwidth: kernels.Bandwidth = "next"
    truncate: bool = True


class Found:
    """The sorted neighbours of some rows, and those rows' true classes."""

    def __init__(
        self, distances: np.ndarray, labels: np.ndarray, truth: np.ndarray, n_classes: int
    ) -> None:
        self._labels, self._truth, self._n_classes = labels, truth, n_classes
        self.distances = distances
        self._scaled = cache(partial(kernels.scaled, distances))  # the same for every kernel

    def accuracy(self, setting: Setting) -> float:
        u = self._scaled(setting.k, setting.bandwidth)
        weights = kernels.weights(u, setting.kernel, setting.truncate)
        winners = kernels.votes(weights, self._labels, self._n_classes).argmax(axis=1)
        return np.count_nonzero(winners == self._truth) / len(winners)


class Searched:
    """A holdout's features, ready for neighbour searches up to k."""

    def __init__(self, data: Holdout, standardised: bool, k: int) -> None:
        self._data, self._k = with_features(data, standardised), k
        self._search = NearestNeighbors().fit(self._data.X_train)
        self._classes, self._labels = np.unique(data.y_train, return_inverse=True)

    def test_rows(self) -> Found:
        X, y = self._data.X_test, self._data.y_test
        truth = np.where(np.isin(y, self._classes), np.searchsorted(self._classes, y), -1)
        return self._found(X, truth, len(self._labels))

    def training_rows(self) -> Found:
        """Each training row among the others: leave-one-out, for choosing settings."""
        return self._found(None, self._labels, len(self._labels) - 1)

    def _found(self, X: Rows | None, truth: np.ndarray, available: int) -> Found:
        distances, rows = self._search.kneighbors(X, min(self._k + 1, available))
        return Found(distances, self._labels[rows], truth, len(self._classes))


class Accuracy(NamedTuple):
    reading: str
    method: str
    setting: Setting
    accuracy: float
    chosen: bool = True


def readings(
    data: Holdout, k: int, k_grid: Sequence[int], bandwidths: Sequence[kernels.Bandwidth]
) -> Iterator[Accuracy]:
    """Every reading's accuracy, and accuracy at each k of the grid as `curve_<features>`.

    Among settings that tie inside the training set the first wins, which has the smallest k.
    """
    for name in ("raw", "standardised"):
        searched = Searched(data, name == "standardised", max(k, *k_grid))
        test, inner = searched.test_rows(), cache(searched.training_rows().accuracy)
        fixed = [("reference", "1nn", Setting(1, "uniform"))] if name == "raw" else []
        for method, kernel in KERNEL_OF.items():
            curve = [Setting(size, kernel) for size in k_grid]
            best = max(curve, key=inner)
            for point in curve:
                yield Accuracy(f"curve_{name}", method, point, test.accuracy(point), point == best)
            if name == "raw":
                fixed += [("as_printed", method, Setting(k, kernel, 1, truncate=False))]
                fixed += [("poster", method, Setting(k, kernel))]
            else:
                fixed += [("standardised", method, Setting(k, kernel)), ("tuned", method, best)]
        if name == "standardised":
            grid = [Setting(*point) for point in product(k_grid, kernels.KERNELS, bandwidths)]
            fixed += [("tuned", "auto", max(grid, key=inner))]
        for reading, method, setting in fixed:
            yield Accuracy(reading, method, setting, test.accuracy(setting))
