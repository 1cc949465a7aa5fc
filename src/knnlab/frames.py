"""Recommendations from a DataFrame to a DataFrame, in the user's own ids."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from knnlab.advice import Advice, advise
from knnlab.data.datasets import Column, Ratings
from knnlab.data.own_ratings import RatingOptions, id_columns, ratings_of
from knnlab.data.tabular import from_arrow
from knnlab.errors import InputError
from knnlab.recommend.kunn import KUNN


def recommend_for(
    ratings: pd.DataFrame,
    users: Any = None,
    *,
    items: Any = None,
    n: int = 10,
    model: Any = None,
    explain: bool = False,
    names: Mapping[Any, str] | None = None,
    user_column: str | None = None,
    item_column: str | None = None,
    rating_column: str | None = None,
    like_from: float | None = None,
) -> pd.DataFrame:
    """The n best unrated items for `users` (default: all), or for a newcomer who likes `items`.

    `model` is KUNN() unless given, and is fitted here. The result has the columns user, rank,
    item, score and basis ("model" or "popular"); `names` adds name, and `explain` adds because,
    a dict from the user's own items to their fractions of the score.

    >>> liked = pd.DataFrame({"user": ["ann", "bo", "bo"], "item": ["tea", "tea", "jam"]})
    >>> recommend_for(liked, "ann", explain=True)[["item", "because"]].values.tolist()
    [['jam', {'tea': 1.0}]]
    """
    if users is not None and items is not None:
        raise InputError("Give `users` or `items`, not both.")
    if ratings.empty:
        raise InputError("The DataFrame has no rows.")
    columns = [_arrow(column) for _, column in ratings.items()]
    sheet = from_arrow("The DataFrame", pa.table(columns, list(map(str, ratings.columns))))
    options = RatingOptions(
        user_column=user_column, item_column=item_column, rating_column=rating_column
    )
    rated, _ = ratings_of(sheet, options)
    user_ids, item_ids = (
        _originals(ratings.iloc[:, at], text)
        for at, text in zip(id_columns(sheet, options), rated[:2], strict=True)
    )
    advice = advise(
        Ratings.of(rated),
        KUNN() if model is None else model,
        users=_as_text(users, user_ids),
        items=_as_text(items, item_ids),
        n=n,
        explain=explain,
        like_from=like_from,
    )
    rows = [
        (
            user_ids.get(user),
            rank,
            item_ids[item],
            score,
            basis,
            {item_ids[j]: s for j, s in why.items()},
        )
        for user, rank, item, score, basis, why in advice
    ]
    result = pd.DataFrame(rows, columns=Advice._fields)
    if names is not None:
        result.insert(3, "name", result["item"].map(names))
    return result if explain else result.drop(columns="because")


def _arrow(column: pd.Series) -> pa.Array:
    is_plain = column.dtype.kind in "iuf"
    return pa.array(column if is_plain else column.astype("string"), from_pandas=True)


def _originals(column: pd.Series, text: Column) -> dict[Any, Any]:
    """The id in the frame that each text stands for."""
    codes, first = np.unique(text.codes, return_index=True)
    return dict(
        zip((text.values[code] for code in codes), column.iloc[first].tolist(), strict=True)
    )


def _as_text(ids: Any, originals: dict[Any, Any]) -> list[str] | None:
    if ids is None:
        return None
    text = {original: name for name, original in originals.items()}
    several = isinstance(ids, Iterable) and not isinstance(ids, str)
    return [text.get(one, str(one)) for one in (ids if several else [ids])]
