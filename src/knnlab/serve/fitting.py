"""From ratings in the user's own ids to a fitted model."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from knnlab.core.errors import InputError
from knnlab.recommend.context import needs_of
from knnlab.serve import models, reading, recommendations, training
from knnlab.serve.fitted import Fitted
from knnlab.serve.ids import OneOrMore
from knnlab.serve.output import Transcript, log


def fit(
    ratings: pd.DataFrame | str | PathLike[str],
    model: recommendations.Model | str | None = None,
    *,
    like_from: float | None = None,
    names: Mapping[Any, str] | str | PathLike[str] | None = None,
    item_table: pd.DataFrame | str | PathLike[str] | None = None,
    tune: bool = False,
    study: str | PathLike[str] | None = None,
    algorithm: str | None = None,
    dataset: str | None = None,
    quiet: bool = False,
    **options: object,
) -> Fitted:
    """Fit a copy of `model` (default: KUNN) to a DataFrame or a file, to be asked many times.

    names: the items' names, as a mapping or a file. They are kept with the model.
    item_table: a row for each item, for a model that needs items. See text_columns, tag_columns.
    tune: choose the parameters that `model` leaves at their defaults, on a validation split.
    study, algorithm, dataset: take the model and parameters that a study chose, from its folder
        of results.
    quiet: do not print the account of what was read. It is kept as `account`.
    options: how to read the ratings, as in the config: user_column, rating_column, layout, ….

    >>> liked = pd.DataFrame({"user": ["ann", "bo", "bo"], "item": ["tea", "tea", "jam"]})
    >>> fit(liked).recommend(items=["tea"], explain=True)[["item", "because"]].values.tolist()
    [['jam', {'tea': 1.0}]]
    """
    account = Transcript(None if quiet else log)
    recipe = training.recipe_for(model, {}, tune, study, algorithm, dataset, account)
    needs = needs_of(recipe.build())
    histories = reading.read(ratings, like_from, names, options, account, needs, item_table)
    trained = training.train(recipe, histories, tune, account)
    return Fitted(trained, histories, account.text)


def recommend_for(
    ratings: pd.DataFrame,
    users: OneOrMore | None = None,
    *,
    items: OneOrMore | None = None,
    n: int = 10,
    model: recommendations.Model | None = None,
    explain: bool = False,
    names: Mapping[Any, str] | None = None,
    user_column: str | int | None = None,
    item_column: str | int | None = None,
    rating_column: str | int | None = None,
    like_from: float | None = None,
) -> pd.DataFrame:
    """`fit` and `Fitted.recommend` in one call, but someone new is added before the fitting.

    >>> liked = pd.DataFrame({"user": ["ann", "bo", "bo"], "item": ["tea", "tea", "jam"]})
    >>> recommend_for(liked, "ann", explain=True)[["item", "because"]].values.tolist()
    [['jam', {'tea': 1.0}]]
    """
    if users is not None and items is not None:
        raise InputError("Give `users` or `items`, not both.")
    columns = {
        "user_column": user_column,
        "item_column": item_column,
        "rating_column": rating_column,
    }
    account = Transcript()
    recipe = models.recipe_of(model)
    histories = reading.read(ratings, like_from, None, columns, account, needs_of(recipe.build()))
    if items is not None:
        histories, users = histories.with_newcomer(items), [None]
    recommendations.ask(recipe.build(), histories, users, n=n, explain=explain)
    trained = training.train(recipe, histories, False, account)
    fitted = Fitted(trained, histories, account.text)
    return fitted.recommend(users, n=n, explain=explain, names=names)
