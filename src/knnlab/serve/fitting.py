"""From ratings in the user's own ids to a fitted model."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd

from knnlab.core.errors import InputError
from knnlab.serve import models, reading, recommendations, training
from knnlab.serve.fitted import Fitted
from knnlab.serve.ids import OneOrMore
from knnlab.serve.output import Transcript, log
from knnlab.serve.sources import Input


def fit(
    ratings: Input | Sequence[Input],
    model: recommendations.Model | str | None = None,
    *,
    like_from: float | None = None,
    names: Mapping[Any, str] | str | PathLike[str] | None = None,
    item_table: pd.DataFrame | str | PathLike[str] | None = None,
    tune: bool = False,
    study: str | PathLike[str] | None = None,
    algorithm: str | None = None,
    dataset: str | None = None,
    same_reading: bool | None = None,
    quiet: bool = False,
    **options: object,
) -> Fitted:
    """Fit a copy of `model` (default: KUNN) to ratings, to be asked many times.

    Parameters
    ----------
    ratings
        A DataFrame, a file, or a list of them.
    model
        A model object, or a short name such as "sequence".
    like_from
        The lowest rating that is a preference.
    names
        The items' names, as a mapping or a file. They are kept with the model.
    item_table
        A row for each item. `text_columns` and `tag_columns` say which of its columns to use.
    tune
        Choose the parameters that `model` leaves at their defaults, on a validation split.
    study
        A study's folder of results. The model and its parameters are those that it chose.
    algorithm
        Which of the study's algorithms to take. The default is its `ours`.
    dataset
        Which of its datasets to take the choice from, if it has several.
    same_reading
        With False, the ratings are read afresh, and not as that study read its dataset.
    quiet
        Do not print the account of what was read. It is kept as `account`.
    options
        How to read the ratings, as in the config: `user_column`, `where`, `combine`, ….

    Examples
    --------
    >>> liked = pd.DataFrame({"user": ["ann", "bo", "bo"], "item": ["tea", "tea", "jam"]})
    >>> fit(liked).recommend(items=["tea"], explain=True)[["item", "because"]].values.tolist()
    [['jam', {'tea': 1.0}]]
    """
    account = Transcript(None if quiet else log)
    reading.refuse_for_frames(ratings, options)
    options |= {"like_from": like_from, "names": names, "item_table": item_table}
    files = ratings if isinstance(ratings, list | tuple) else [ratings]
    recipe, taken = training.recipe_for(
        model, {}, tune, study, algorithm, dataset, same_reading, files, account
    )
    fitted = Fitted(reading.read(ratings, options, account, taken), recipe, account)
    fitted._fitted_model()
    return fitted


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

    Parameters
    ----------
    ratings
        A row for each user and item.
    users
        One id or several.
    items
        What someone who is not in the data likes.
    n
        The length of each list.
    explain
        Adds the column because, as in `Fitted.recommend`.
    names
        Names for the items.
    model
        A model object. The default is KUNN.
    user_column
        The column of users, if its name is not a usual one.
    item_column
        The same for items.
    rating_column
        The same for ratings.
    like_from
        The lowest rating that is a preference.

    Examples
    --------
    >>> liked = pd.DataFrame({"user": ["ann", "bo", "bo"], "item": ["tea", "tea", "jam"]})
    >>> recommend_for(liked, "ann", explain=True)[["item", "because"]].values.tolist()
    [['jam', {'tea': 1.0}]]
    """
    if users is not None and items is not None:
        raise InputError("Give `users` or `items`, not both.")
    options = {
        "user_column": user_column,
        "item_column": item_column,
        "rating_column": rating_column,
        "like_from": like_from,
    }
    account = Transcript()
    data = reading.read(ratings, options, account, {})
    if items is not None:
        data, users = data.with_newcomer(items), [None]
    fitted = Fitted(data, models.recipe_of(model), account)
    return fitted.recommend(users, n=n, explain=explain, names=names)
