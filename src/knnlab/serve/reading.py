"""Ratings from a file or a DataFrame, with an account of what was read."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from knnlab.config.schema import naming
from knnlab.core.errors import InputError, nearest
from knnlab.data.datasets import Column, Rated, Ratings
from knnlab.data.prepare import preferences
from knnlab.data.read.own_ratings import (
    id_columns,
    ratings_of,
    read_names,
    read_ratings,
)
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.settings import RatingOptions
from knnlab.recommend.context import Knowledge
from knnlab.serve.histories import Histories
from knnlab.serve.ids import Id, Ids
from knnlab.serve.output import Log

if TYPE_CHECKING:
    from knnlab.data.prepare.item_table import Catalogue

File = str | PathLike[str]
OPTIONS = [name for name in RatingOptions.model_fields if name != "basket_column"]
COLUMNS = ("user_column", "item_column", "rating_column", "time_column")
FOR_CONTEXT = ("time_format", "ordered", "text_columns", "tag_columns", "language", "stop_words")
FOR_NAMES = ("name_column", "encoding", "max_megabytes")
MOST_UNLABELLED = 4  # user, item, rating and time


def read(
    source: pd.DataFrame | File,
    like_from: float | None,
    names: Mapping[Any, str] | File | None,
    given: Mapping[str, object],
    log: Log,
    needs: frozenset[str] | None = None,
    item_table: pd.DataFrame | File | None = None,
) -> Histories:
    """Ids from a file are text, and those from a DataFrame stay as they are.

    `needs` are the model's. An item that is only in the `item_table` is an item all the same.
    """
    options = checked(given)
    if not {"order", "times"} & (needs or set()):
        options.time_column, options.ordered = "none", False
    user_ids: dict[str, Id] = {}
    item_ids: dict[str, Id] = {}
    if isinstance(source, pd.DataFrame):
        for name, value in given.items():
            if value is not None and name not in (*COLUMNS, *FOR_NAMES, *FOR_CONTEXT):
                raise InputError(
                    f"`{name}` is for files. A DataFrame has a row for each user and item."
                )
        rated, user_ids, item_ids = _from_frame(source, options, log)
    elif isinstance(source, str | PathLike):
        rated, account = read_ratings(fspath(source), options)
        log(account)
    else:
        raise InputError(
            f"Give the ratings as a DataFrame or a path, not as {type(source).__name__}. "
            "A matrix goes straight to a model, as in KUNN().fit(R)."
        )
    if catalogue := _catalogue(item_table, options):
        log(catalogue.account(list(dict.fromkeys(rated.items.values))))
        rated = rated._replace(
            items=rated.items._replace(values=rated.items.values + catalogue.ids)
        )
        if item_ids and all(type(one) is int for one in item_ids.values()):
            item_ids = {
                one: int(one) for one in catalogue.ids if re.fullmatch(r"0|[1-9]\d*", one)
            } | item_ids
    ratings = Ratings.of(rated)
    log(ratings.summary())
    shape, entries = (len(ratings.users), len(ratings.items)), ratings.train
    likes, dislikes = preferences.binarise(entries, shape, like_from, None, "The data")
    log(preferences.summary(entries, likes, dislikes, like_from))
    for warning in preferences.warnings(entries, like_from):
        log(warning)
    histories = Histories(
        Ids([user_ids.get(one, one) for one in ratings.users], "user"),
        Ids([item_ids.get(one, one) for one in ratings.items], "item"),
        likes,
        entries.where(np.ones(len(entries.user), bool), shape),
    )
    if needs is not None:
        events = ratings.events.in_order_of_rows() if options.ordered else ratings.events
        events = replace(events, like_from=preferences.threshold(entries, like_from, "The data"))
        table = catalogue.of(ratings.items) if catalogue else None
        histories = replace(histories, knowledge=Knowledge(events.oldest_first(), table))
    return histories if names is None else with_names(histories, names, options, log)


def _catalogue(source: pd.DataFrame | File | None, options: RatingOptions) -> "Catalogue | None":
    if source is None:
        if options.text_columns or options.tag_columns:
            raise InputError("`text_columns` and `tag_columns` are columns of an `item_table`.")
        return None
    from knnlab.data.prepare.item_table import Catalogue  # which imports scikit-learn

    if isinstance(source, pd.DataFrame):
        return Catalogue(
            _sheet("The item table", source.reset_index() if source.index.name else source), options
        )
    return Catalogue(fspath(source), options)


def _sheet(name: str, frame: pd.DataFrame) -> Sheet:
    columns = [_arrow(column) for _, column in frame.items()]
    return from_arrow(name, pa.table(columns, list(map(str, frame.columns))))


def checked(given: Mapping[str, object]) -> RatingOptions:
    for name in given.keys() - set(OPTIONS):
        raise InputError(f"There is no option '{name}'. {nearest(name, OPTIONS)}")
    chosen = {name: value for name, value in given.items() if value is not None}
    with naming(""):
        return RatingOptions.model_validate(chosen)


def with_names(
    histories: Histories, names: Mapping[Any, str] | File, options: RatingOptions, log: Log
) -> Histories:
    table: Mapping[Any, str]
    if isinstance(names, str | PathLike):
        table, account = read_names(fspath(names), options)
        log(account)
    else:
        table = names
    found = {one: str(name) for one, name in histories.names_among(table).items() if pd.notna(name)}
    log(f"{len(found):,} of {len(histories.items):,} items have names")
    return replace(histories, names=found)


def _from_frame(
    frame: pd.DataFrame, options: RatingOptions, log: Log
) -> tuple[Rated, dict[str, Id], dict[str, Id]]:
    """The rows, with the user and the item of the frame that each text stands for."""
    if frame.empty:
        raise InputError("The DataFrame has no rows.")
    labels = frame.columns.tolist()
    sheet = _sheet("The DataFrame", frame)
    is_unlabelled = all(isinstance(label, int) for label in labels)
    if is_unlabelled:
        if _could_be_a_matrix(frame) and None in (options.user_column, options.item_column):
            raise InputError(
                f"The DataFrame has {len(labels):,} columns without names. Set `user_column` and "
                "`item_column`; or, if it is a matrix, give it a row for each user and item."
            )
        sheet.header = None
    numbers = {name: _number(getattr(options, name), labels, is_unlabelled) for name in COLUMNS}
    options = options.model_copy(update=numbers)
    rated, account = ratings_of(sheet, options)
    log(f"{account}\ncolumns are numbered from 1 here" if is_unlabelled else account)
    user, item = id_columns(sheet, options)
    kept = frame if rated.rows is None else frame.iloc[rated.rows]
    if skipped := len(frame) - len(kept):
        message = f"Skipped {skipped:,} of the DataFrame's rows, for lack of an id or a rating."
        warnings.warn(message, stacklevel=4)
    users = _originals(kept.iloc[:, user], rated.users)
    return rated, users, _originals(kept.iloc[:, item], rated.items)


def _could_be_a_matrix(frame: pd.DataFrame) -> bool:
    is_pivoted = frame.columns.name is not None
    is_binary = frame.iloc[:, :2].isin([0, 1]).all(axis=None)
    return len(frame.columns) > MOST_UNLABELLED or is_pivoted or bool(is_binary)


def _number(given: str | int | None, labels: list[object], is_unlabelled: bool) -> str | int | None:
    """A column's label means that column, even if it is a number. The readers count from 1."""
    if given is None or str(given).lower() == "none":
        return given
    texts = list(map(str, labels))
    if texts.count(str(given)) == 1:
        return texts.index(str(given)) + 1
    if is_unlabelled:
        raise InputError(f"The DataFrame has no column {given!r}. It has {', '.join(texts[:20])}.")
    return given


def _arrow(column: pd.Series) -> pa.Array:
    is_plain = column.dtype.kind in "iuf"
    return pa.array(column if is_plain else column.astype("string"), from_pandas=True)


def _originals(column: pd.Series, text: Column) -> dict[str, Id]:
    codes, first = np.unique(text.codes, return_index=True)
    pairs = zip(codes.tolist(), column.iloc[first].tolist(), strict=True)
    originals = {text.values[code]: one for code, one in pairs}
    try:
        is_distinct = len(set(originals.values())) == len(originals)
    except TypeError:
        raise InputError(
            f"The DataFrame's column {column.name!r} holds lists or the like, not ids. "
            "DataFrame.explode gives each a row."
        ) from None
    if not is_distinct:
        raise InputError(
            f"The DataFrame's column {column.name!r} has one id in two forms, such as 1 and 1.0. "
            "Give the column one type."
        )
    return originals
