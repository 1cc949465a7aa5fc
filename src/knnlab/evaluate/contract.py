"""What the workflow expects of an algorithm, as a test that authors can run on theirs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knnlab.core.errors import InputError
from knnlab.core.user_code import described
from knnlab.data import generated
from knnlab.data.datasets import Examples
from knnlab.data.prepare.preferences import binarise
from knnlab.evaluate import classifiers, models
from knnlab.evaluate.holdouts import holdout
from knnlab.recommend.ranks import scored_blocks


def check(make: Callable[..., Any], point: dict[str, Any]) -> str:
    """Raise an InputError that names the broken rule, or say which rules were checked."""
    point = models.seeded(make, point, 0)
    model = models.build(make, point)
    try:
        if hasattr(model, "fit") and hasattr(model, "scores"):
            return _check_recommender(make, point)
        if hasattr(model, "fit") and hasattr(model, "predict"):
            return _check_classifier(make, point)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{make.__name__} fails on generated data: {described(error)}") from error
    raise InputError(f"{make.__name__} needs `fit` and either `scores` or `predict`.")


def _check_recommender(make: Callable[..., Any], point: dict[str, Any]) -> str:
    ratings = generated.ratings(n_users=60, n_items=40, per_user=14)
    shape = len(ratings.users) + 1, len(ratings.items) + 1  # a user and an item without preferences
    R, _ = binarise(ratings.train, shape, None, None, "generated ratings")
    first, second = make(**point), make(**point)
    first.fit(R.copy())
    second.fit(R.copy())

    def scores(model: Any, users: np.ndarray) -> np.ndarray:
        return np.vstack([block for _, block in scored_blocks(model, users, R)])

    everyone, some = np.arange(shape[0]), np.array([7, 3, 20])
    expected = scores(first, everyone)
    if not np.array_equal(expected, scores(second, everyone), equal_nan=True):
        raise InputError(f"Two fits of {make.__name__} differ. Take a `seed` parameter and use it.")
    if not np.allclose(expected[some], scores(first, some), rtol=1e-4, atol=1e-5, equal_nan=True):
        raise InputError(
            f"{make.__name__}.scores must give a row per user, in the order asked for."
        )
    return (
        "scores have the right shape and order, hold no NaN for empty rows or columns, and repeat"
    )


def _check_classifier(make: Callable[..., Any], point: dict[str, Any]) -> str:
    table = generated.MAKERS["sklearn_wine"]()
    assert isinstance(table, Examples)
    for number in range(3):
        split = classifiers.with_features(holdout(table.X, table.y, number, 0.5, seed=0), True)
        first, second = (classifiers.predict_points(make, [point], split)[0] for _ in range(2))
        if not np.array_equal(first.predicted, second.predicted):
            raise InputError(
                f"Two fits of {make.__name__} differ. Take a `random_state` and use it."
            )
    return "it predicts one known class per row, and its accuracy repeats"
