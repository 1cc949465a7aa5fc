"""Any scikit-learn classifier at some points on one split. Features are fitted once for all."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import sklearn
from scipy import sparse

from knnlab.classify import kernels
from knnlab.classify.classifier import KernelKNNClassifier
from knnlab.classify.features import features
from knnlab.classify.grid import SharedSearch
from knnlab.classify.learned import LearnedKNNClassifier, shared_votes
from knnlab.core import processes
from knnlab.core.errors import InputError
from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.predictions import Predictions

VOTING = ("n_neighbors", "kernel", "bandwidth", "truncate")  # these leave the neighbours alone


def with_features(data: Holdout, standardised: bool) -> Holdout:
    """The split as a classifier sees it."""
    X_train, X_test = data.X_train, data.X_test
    has_gaps = not sparse.issparse(X_train) and (np.isnan(X_train).any() or np.isnan(X_test).any())
    transform = features(X_train, standardised, data.categorical, bool(has_gaps), data.form)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        X_train, X_test = transform.fit_transform(X_train), transform.transform(X_test)
    # Prepared rows are sorted by class, which would bias any model that heeds their order.
    order = np.random.default_rng(0).permutation(len(data.y_train))
    return Holdout(X_train[order], data.y_train[order], X_test, data.y_test)


def predict_points(
    make: Callable[..., object],
    points: Sequence[Point],
    data: Holdout,
    with_beliefs: bool = False,
    is_final: bool = False,
) -> list[Predictions]:
    """Only the time of a final fit is reported, so only that counts the model's own processes."""
    if len(points) > 1 and make is KernelKNNClassifier and not with_beliefs:
        searches = [{k: v for k, v in point.items() if k not in VOTING} for point in points]
        is_plain = searches[0].get("metric") != "precomputed"
        if is_plain and all(search == searches[0] for search in searches):
            return _from_one_search(points, data)
    if len(points) > 1 and make is LearnedKNNClassifier:
        return _from_shared_blocks(points, data, with_beliefs)
    return [_fitted(make, point, data, with_beliefs, is_final) for point in points]


def _fitted(
    make: Callable[..., object], point: Point, data: Holdout, with_beliefs: bool, is_final: bool
) -> Predictions:
    # A user's model may write to any of its arguments.
    model, X, y = models.build(make, deepcopy(point)), data.X_train.copy(), data.y_train.copy()
    seconds = processes.timed(lambda: model.fit(X, y), with_children=is_final)
    if make is KernelKNNClassifier:
        predicted, is_plain = model._decide(data.X_test.copy())
    else:
        predicted, is_plain = np.asarray(model.predict(data.X_test.copy())), None
    classes = np.unique(data.y_train)
    if predicted.shape != data.y_test.shape or not np.isin(predicted, classes).all():
        raise InputError(f"{type(model).__name__}.predict must return one known class per row.")
    known, beliefs = _beliefs(model, data, classes) if with_beliefs else (None, None)
    predicted = predicted.astype(classes.dtype)
    return Predictions(data.y_test, predicted, seconds, known, beliefs, is_plain)


def _beliefs(model: Any, data: Holdout, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    beliefs = np.asarray(getattr(model, method)(data.X_test.copy()), float)
    if beliefs.ndim == 1 and method == "decision_function":  # of two classes, for the second
        beliefs = np.c_[-beliefs, beliefs]
    is_sound = beliefs.shape == (len(data.y_test), len(classes)) and np.isfinite(beliefs).all()
    if not is_sound or (
        method == "predict_proba" and not np.allclose(beliefs.sum(1), 1, atol=1e-4)
    ):
        raise InputError(
            f"{type(model).__name__}.{method} must return a finite number for each row and class. "
            "A row's probabilities add up to 1."
        )
    return np.asarray(getattr(model, "classes_", classes)), beliefs


def _from_one_search(points: Sequence[Point], data: Holdout) -> list[Predictions]:
    voters = [KernelKNNClassifier(**point) for point in points]
    for voter in voters:
        voter._validate_params()
    widest = max(voters, key=lambda voter: voter.n_neighbors).fit(data.X_train, data.y_train)
    search = SharedSearch(widest, data.X_test)
    settings = [[getattr(voter, name) for name in VOTING] for voter in voters]
    decided = (search.decide(*voting) for voting in settings)
    return [Predictions(data.y_test, predicted, is_plain=plain) for predicted, plain in decided]


def _from_shared_blocks(
    points: Sequence[Point], data: Holdout, with_beliefs: bool
) -> list[Predictions]:
    voters = [models.build(LearnedKNNClassifier, point) for point in points]
    widest = max(voters, key=lambda voter: voter.n_neighbors).fit(data.X_train, data.y_train)
    found = []
    for votes in shared_votes(widest, voters, data.X_test):
        predicted = widest.classes_[votes.argmax(axis=1)]
        known, beliefs = (widest.classes_, kernels.shares(votes)) if with_beliefs else (None, None)
        found.append(Predictions(data.y_test, predicted, classes=known, beliefs=beliefs))
    return found
