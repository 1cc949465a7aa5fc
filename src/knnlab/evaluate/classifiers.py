"""Any scikit-learn classifier on one holdout, with its grid searched inside the training set."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from knnlab.classify.features import features
from knnlab.errors import InputError
from knnlab.evaluate.holdouts import Holdout

Point = dict[str, Any]


def accuracy(make: Callable[..., Any], point: Point, data: Holdout, standardised: bool) -> float:
    transform, model = features(data.X_train, standardised), make(**point)
    model.fit(transform.fit_transform(data.X_train), data.y_train)
    predicted = np.asarray(model.predict(transform.transform(data.X_test)))
    if predicted.shape != data.y_test.shape or not np.isin(predicted, data.y_train).all():
        raise InputError(f"{type(model).__name__}.predict must return one known class per row.")
    return float(np.mean(predicted == data.y_test))


def best_point(
    make: Callable[..., Any],
    points: Sequence[Point],
    X: Any,
    y: np.ndarray,
    standardised: bool,
    folds: KFold,
) -> Point:
    """The first of the points with the highest cross-validated accuracy on these rows."""
    if len(points) == 1:
        return points[0]
    inner = [Holdout(X[fit], y[fit], X[rest], y[rest]) for fit, rest in folds.split(y)]
    return max(points, key=lambda p: sum(accuracy(make, p, data, standardised) for data in inner))
