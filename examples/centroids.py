"""A classifier of your own is any scikit-learn classifier. In config.yaml:

classifiers:
  centroids: {model: "examples/centroids.py:Centroids", grid: {metric: [euclidean, cosine]}}
"""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import pairwise_distances_argmin


class Centroids(ClassifierMixin, BaseEstimator):
    """Predicts the class whose mean is nearest. X is sparse for text, and dense for tables."""

    def __init__(self, metric: str = "euclidean") -> None:
        self.metric = metric

    def fit(self, X: Any, y: np.ndarray) -> "Centroids":
        self.classes_ = np.unique(y)
        self.means_ = np.array([np.ravel(X[y == label].mean(axis=0)) for label in self.classes_])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[pairwise_distances_argmin(X, self.means_, metric=self.metric)]
