"""A DataFrame as rows of ratings or as a table of items. Its ids keep their types."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows
from knnlab.data.read.joining import NO_ROWS
from knnlab.data.read.rating_rows import ratings_of, roles_in
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import from_arrow
from knnlab.data.settings import Reading, is_none
from knnlab.serve.ids import Id, text

COLUMNS = ("user_column", "item_column", "rating_column", "time_column", "basket_column")
SEVERAL = list, set, np.ndarray  # in a cell, such as tags
MOST_UNLABELLED = 4  # user, item, rating and time
Originals = dict[str, Id]  # the id that each text stands for


def sheet_of(name: str, frame: pd.DataFrame) -> Sheet:
    columns = [_arrow(column) for _, column in frame.items()]
    return from_arrow(name, pa.table(columns, list(map(str, frame.columns))))


def table_of(name: str, frame: pd.DataFrame) -> Sheet:
    """A table of items, whose ids may be its index."""
    return sheet_of(name, frame.reset_index() if frame.index.name else frame)


def rows_in(
    frame: pd.DataFrame, reading: Reading, given: Mapping[str, Any]
) -> tuple[RatingRows, str, Originals, Originals]:
    """The rows, an account of them, and their users and items as the frame has them."""
    if frame.empty:
        return NO_ROWS, "The DataFrame has no rows", {}, {}
    labels = frame.columns.tolist()
    sheet = sheet_of("The DataFrame", frame)
    is_unlabelled = all(isinstance(label, int) for label in labels)
    if is_unlabelled:
        if _could_be_a_matrix(frame) and None in (reading.user_column, reading.item_column):
            raise InputError(
                f"The DataFrame has {len(labels):,} columns without names. Set `user_column` and "
                "`item_column`; or, if it is a matrix, give it a row for each user and item."
            )
        sheet.header = None
    numbers = {key: _number(given[key], labels, is_unlabelled) for key in COLUMNS if key in given}
    reading = reading.model_copy(update=numbers)
    rated, account = ratings_of(sheet, reading)
    if is_unlabelled:
        account += "\ncolumns are numbered from 1 here"
    user, item, *_ = roles_in(sheet, reading)
    kept = frame if rated.rows is None else frame.iloc[rated.rows]
    if (skipped := len(frame) - len(kept)) and not reading.where:
        message = f"Skipped {skipped:,} of the DataFrame's rows, for lack of an id or a rating."
        warnings.warn(message, stacklevel=5)
    users, user_ids = _originals(kept.iloc[:, user], rated.users)
    items, item_ids = _originals(kept.iloc[:, item], rated.items)
    return rated._replace(users=users, items=items), account, user_ids, item_ids


def with_labels_as_names(frame: pd.DataFrame, given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that name one column, as the readers take them."""
    labels = frame.columns.tolist()
    return {k: _number(v, labels, False) for k, v in given.items() if k.endswith("_column")}


def _could_be_a_matrix(frame: pd.DataFrame) -> bool:
    is_pivoted = frame.columns.name is not None
    is_binary = frame.iloc[:, :2].isin([0, 1]).all(axis=None)
    return len(frame.columns) > MOST_UNLABELLED or is_pivoted or bool(is_binary)


def _number(given: str | int | None, labels: list[object], is_unlabelled: bool) -> str | int | None:
    """A column's label means that column, even if it is a number. The readers count from 1."""
    if given is None or is_none(given):
        return given
    texts = list(map(str, labels))
    if texts.count(str(given)) == 1:
        return texts.index(str(given)) + 1
    if is_unlabelled:
        raise InputError(f"The DataFrame has no column {given!r}. It has {', '.join(texts[:20])}.")
    return given


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True)
    is_listed = column.map(lambda cell: isinstance(cell, SEVERAL)) if column.dtype == object else []
    if any(is_listed):
        cells = (cell if isinstance(cell, SEVERAL) else [cell] for cell in column.fillna(""))
        return pa.array([list(map(str, cell)) for cell in cells], pa.list_(pa.string()))
    return pa.array(column.astype("string"), from_pandas=True)


def _originals(column: pd.Series, cells: Column) -> tuple[Column, Originals]:
    """With each id written as `text` does, which is how an update will know it."""
    ids = column.iloc[np.unique(cells.codes, return_index=True)[1]].tolist()
    texts = list(map(text, ids))
    originals = dict(zip(texts, ids, strict=True))
    try:
        is_distinct = len(set(originals.values())) == len(originals) and len(set(ids)) == len(ids)
    except TypeError:
        raise InputError(f"The DataFrame's column {column.name!r} holds no ids.") from None
    if not is_distinct:
        raise InputError(
            f"The DataFrame's column {column.name!r} has one id in two forms, such as 1 and 1.0. "
            "Give the column one type."
        )
    return Column(cells.codes, texts), originals
