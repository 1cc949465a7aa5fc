"""One search for neighbours, at the largest k, serves every k, kernel and bandwidth."""

from functools import cache, partial
from typing import Any

import numpy as np

from knnlab.classify import kernels
from knnlab.classify.classifier import KernelKNNClassifier


class SharedSearch:
    """The neighbours of X in a fitted classifier. Without X, each training row's among the rest."""

    def __init__(self, widest: KernelKNNClassifier, X: Any = None) -> None:
        available = widest.n_samples_fit_ - (X is None)
        distances, rows = widest.kneighbors(X, min(widest.n_neighbors + 1, available))
        self.distances: np.ndarray = distances.astype(float)
        self._classes, self._labels = widest.classes_, widest._labels[rows]
        self._scaled = cache(partial(kernels.scaled, self.distances))

    def predict(
        self, k: int, kernel: str | kernels.Kernel, bandwidth: kernels.Bandwidth, truncate: bool
    ) -> np.ndarray:
        return self.decide(k, kernel, bandwidth, truncate)[0]

    def decide(
        self, k: int, kernel: str | kernels.Kernel, bandwidth: kernels.Bandwidth, truncate: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class, and whether the plain vote gave it because all weights vanished."""
        weights, is_plain = kernels.weights(self._scaled(k, bandwidth), kernel, truncate)
        votes = kernels.votes(weights, self._labels, len(self._classes))
        return self._classes[votes.argmax(axis=1)], is_plain
