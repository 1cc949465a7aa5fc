"""What the workflow expects of an algorithm, as a test that authors can run on theirs."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pyarrow as pa

from knnlab.core.errors import InputError
from knnlab.core.user_code import described
from knnlab.data import generated
from knnlab.data.datasets import Examples
from knnlab.data.prepare.item_table import Catalogue
from knnlab.data.prepared import Preferences
from knnlab.data.read.own_items import ItemSheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.settings import RatingOptions
from knnlab.evaluate import classifiers, measures, models, recommenders
from knnlab.evaluate.holdouts import holdout
from knnlab.evaluate.protocols._history import history_of
from knnlab.evaluate.protocols.leave_one_out import LeaveOneOut
from knnlab.evaluate.splits import Split
from knnlab.recommend.context import context_for, needs_of, require_context
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.ranks import scored_blocks

FOUND_FROM = 0.6  # an AUC. With its items shuffled, a perfect model has 0.5, give or take 0.02.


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
    planted, name = generated.planted(), make.__name__
    split, more = _split_with_context(planted), ""
    if (needs := needs_of(model := make(**point))) is not None:
        require_context(model)
        chooser = measures.parse("ndcg@10", "recommend")
        point = point | recommenders.fitted_and_ranked(make, point, split, 0, chooser).chosen
        more = f"; it was given a context with {', '.join(sorted(needs)) or 'the events'}"
    first, second = (_fitted(make(**point), split) for _ in range(2))
    if needs is not None and Hooks.of(first).scores_new:
        recommenders.ranked(first, replace(split, shown=split.train, shown_events=split.events), 0)

    everyone, some = np.arange(split.shape[0]), np.array([7, 3, 20])
    scores = _scores(first, everyone, split)
    if not np.array_equal(scores, _scores(second, everyone, split), equal_nan=True):
        raise InputError(f"Two fits of {name} differ. Take a `seed` parameter and use it.")
    again = _scores(first, some, split)
    if not np.allclose(scores[some], again, rtol=1e-4, atol=1e-5, equal_nan=True):
        raise InputError(f"{name}.scores must give a row per user, in the order asked for.")
    kept = (
        "scores have the right shape and order, hold no NaN for empty rows or columns, and "
        f"repeat{more}"
    )

    found = _share_found(scores, planted)
    figures = f"AUC {found:.2f}, where chance is 0.5 and {FOUND_FROM} is needed"
    if found >= FOUND_FROM:
        return f"{kept}. It finds the groups planted in the generated data ({figures})"
    if reason := _why_not_collaborative(make(**point), scores, split):
        return (
            f"{kept}. It is not collaborative: {reason}. So it misses the groups planted in the "
            "generated data, and its numbering of users and items is not checked"
        )
    raise InputError(
        f"{name} learns from other users, but misses the groups planted in the generated data "
        f"({figures}). Either its scores are not in the order of R's rows and columns, the empty "
        "ones included, or it learns too little with these parameters."
    )


def _split_with_context(planted: generated.Planted) -> Split:
    """Each user's latest preference is held out of generated events that meet every need."""
    R = planted.events.likes((len(planted.user_groups), len(planted.item_groups)))
    data = Preferences(planted.events, R, R * 0, has_context=True)
    split, _ = LeaveOneOut(kind="", order="time").hold_out(history_of(data, by_time=True), 0)
    ids = [str(item) for item in range(R.shape[1])]
    titles = [f"{genre} no. {item}" for item, genre in zip(ids, cycle(generated.GENRES))]
    rows = pa.table({"id": ids[:-1], "title": titles[:-1]})  # the last item has no row
    sheet = ItemSheet(from_arrow("The generated items", rows), 0)
    return replace(
        split, item_table=Catalogue(sheet, RatingOptions(text_columns=["title"])).of(ids)
    )


def _fitted(model: Any, split: Split) -> Any:
    assert split.events is not None
    if needs_of(model) is None:
        model.fit(split.train.copy())
    else:
        model.fit(split.train.copy(), context_for(model, split.events, split.item_table))
    return model


def _scores(model: Any, users: np.ndarray, split: Split) -> np.ndarray:
    """With NaN for the items that a user has."""
    return np.vstack([block for _, block in scored_blocks(model, users, split.train)])


def _share_found(scores: np.ndarray, planted: generated.Planted) -> float:
    """How often a new item of a user's own group is above one of another group. Ties count half."""
    shares = []
    for row, group in zip(scores, planted.user_groups, strict=True):
        if group >= 0:
            is_ranked = ~np.isnan(row) & (planted.item_groups >= 0)
            is_own = planted.item_groups == group
            own, others = row[is_ranked & is_own, None], row[is_ranked & ~is_own]
            shares.append(np.mean(own > others) + np.mean(own == others) / 2)
    return float(np.mean(shares))


def _why_not_collaborative(unfitted: Any, scores: np.ndarray, split: Split) -> str | None:
    """None if a user's scores are their own, and follow what other users have together."""
    if np.array_equal(np.nanmin(scores, axis=0), np.nanmax(scores, axis=0)):
        return "it scores a new item alike for every user"
    half = np.arange(len(scores) // 2)
    redealt = _dealt_anew(split, from_user=len(half))
    again = _scores(_fitted(unfitted, redealt), half, redealt)
    if np.allclose(scores[half], again, atol=0, equal_nan=True):
        return "a user's scores do not depend on which items other users have together"
    return None


def _dealt_anew(split: Split, from_user: int) -> Split:
    """The later users' events go round among them like cards, so every item keeps its count."""
    events = split.events
    assert events is not None
    dealt, user = np.flatnonzero(events.user >= from_user), events.user.copy()
    user[dealt[events.item[dealt].argsort()]] = np.resize(np.unique(user[dealt]), len(dealt))
    events = replace(events, user=user).oldest_first()
    # Nothing is tested on it, so it does not matter that a user may be dealt their target.
    return replace(split, train=events.likes(split.shape), events=events, include_seen=True)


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
