"""What the workflow expects of an algorithm, as a test that authors can run on theirs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.core.user_code import described
from knnlab.data import generated
from knnlab.data.datasets import Examples, NumberedRatings
from knnlab.data.prepare.item_table import Catalogue
from knnlab.data.prepare.preferences import LIKE_FROM, binarise
from knnlab.data.prepared import Preferences
from knnlab.data.read.own_items import ItemSheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.settings import RatingOptions
from knnlab.evaluate import classifiers, measures, models, recommenders
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.protocols._history import history_of
from knnlab.evaluate.protocols.leave_one_out import LeaveOneOut
from knnlab.recommend.context import context_for, needs_of, require_context
from knnlab.recommend.hooks import Hooks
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
    split, more = _split_with_context(ratings, R), ""
    if (needs := needs_of(model := make(**point))) is not None:
        require_context(model)
        R, chooser = split.train, measures.parse("ndcg@10", "recommend")
        point = point | recommenders.fitted_and_ranked(make, point, split, 0, chooser).chosen
        more = f"; it was given a context with {', '.join(sorted(needs)) or 'the events'}"
    first, second = make(**point), make(**point)
    for model in first, second:
        context = [] if needs is None else [context_for(model, split.events, split.item_table)]
        model.fit(R.copy(), *context)
    if needs is not None and Hooks.of(first).scores_new:
        recommenders.ranked(first, replace(split, shown=R, shown_events=split.events), 0)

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
        "scores have the right shape and order, hold no NaN for empty rows or columns, and "
        f"repeat{more}"
    )


def _split_with_context(ratings: NumberedRatings, R: sparse.csr_array) -> Any:
    """Each user's latest preference is held out of generated events that meet every need."""
    times = 1.6e9 + 86400.0 * np.random.default_rng(0).integers(365, size=len(ratings.events))
    events = replace(ratings.events, time=times, like_from=LIKE_FROM)
    data = Preferences(events, R, R * 0, has_context=True)
    split, _ = LeaveOneOut(kind="", order="time").hold_out(history_of(data, by_time=True), 0)
    titles = [ratings.names[item] for item in ratings.items]
    sheet = from_arrow("The generated items", pa.table({"id": ratings.items, "title": titles}))
    table = Catalogue(ItemSheet(sheet, 0), RatingOptions(text_columns=["title"])).of(
        [*ratings.items, "new"]
    )
    return replace(split, item_table=table)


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
