"""From a sheet to rows of ratings, with the record of how it was read."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows
from knnlab.data.read import columns, scale
from knnlab.data.read.columns import (
    QUANTITIES,
    RATINGS,
    YES_NO,
)
from knnlab.data.read.dialect import key
from knnlab.data.read.joining import NO_ROWS
from knnlab.data.read.kept_rows import KeptRows
from knnlab.data.read.numbers import numbers_in
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.times import Times, read_times
from knnlab.data.settings import Reading, is_none


class Roles(NamedTuple):
    """Which column holds what."""

    user: int
    item: int
    rating: int | None
    time: int | None
    basket: int | None


def roles_in(sheet: Sheet, reading: Reading) -> Roles:
    """The column of times is among them only if it is named."""
    if reading.has_header is False and sheet.header and isinstance(reading.user_column, int):
        raise InputError(
            f"{sheet.name} has a header, and the earlier rows had none. Remove it, or set "
            "`user_column`, `item_column` and the others to their names."
        )
    user = columns.id_column(sheet, reading.user_column, "user")
    item = columns.id_column(sheet, reading.item_column, "item")
    if user == item:
        raise InputError(f"{sheet.name}: `user_column` and `item_column` are the same column.")
    if lists := sheet.lists.keys() & {user, item}:
        raise InputError(
            f"{sheet.name}: column {sheet.title(min(lists))} holds lists or the like, not ids. "
            "Give each id a row, as DataFrame.explode does."
        )
    if reading.item_column is None and not sheet.header:
        columns.refuse_times_as_items(sheet, item)
    time = None
    if reading.time_column is not None and not is_none(reading.time_column):
        time = columns.named(sheet, reading.time_column, "time_column")
    basket = columns.basket_column(sheet, reading.basket_column, (user, item, time))
    others = [at for at in range(len(sheet.columns)) if at not in (user, item, time, basket)]
    usual = QUANTITIES if reading.combine == "sum" else RATINGS
    rating = columns.rating_column(sheet, reading.rating_column, others, usual)
    return Roles(user, item, rating, time, basket)


def ratings_of(whole: Sheet, reading: Reading) -> tuple[RatingRows, str]:
    """The sheet's complete rows, and an account of what was read."""
    roles, kept = roles_in(whole, reading), KeptRows(whole, np.ones(len(whole), bool))
    orders = None
    if reading.where and roles.basket is not None:
        orders = whole.cells(roles.basket).numbers()
    for name, wanted in reading.where.items():
        kept.where(name, wanted, orders)
    withdrawn = whole.only(np.flatnonzero(~kept.mask))
    kept.without_guests(whole.unchecked_ids(roles.user), reading.guest_ids)
    kept.complete(roles.user, roles.item, roles.rating)
    positions = np.flatnonzero(kept.mask) if kept.reasons else None
    sheet = whole if positions is None else whole.only(positions)
    rows, lines = NO_ROWS, [sheet.summary]
    if len(sheet):
        rows, roles = _rows(sheet, roles, reading)
        lines += _account(sheet, roles, reading)
    rows = rows._replace(rows=positions, warnings=(*kept.warnings,))
    if len(withdrawn):
        rows = rows._replace(withdrawn=_withdrawn(withdrawn, roles, reading))
    return rows, "\n".join([*lines, f"rows skipped: {', '.join(kept.reasons) or 0}"])


def _rows(sheet: Sheet, roles: Roles, reading: Reading) -> tuple[RatingRows, Roles]:
    ones = np.ones(len(sheet)) if reading.combine == "sum" else None
    ratings = ones if roles.rating is None else _ratings(sheet, roles.rating, reading.decimal)
    rows = RatingRows(sheet.ids(roles.user), sheet.ids(roles.item), ratings)
    if roles.basket is not None:
        rows = rows._replace(baskets=_baskets(sheet, roles.basket))
    try:
        time, found = _times(sheet, roles, reading)
    except InputError as error:
        if reading.combine is None and scale.are_conflicting(rows):
            raise InputError(
                f"{error} Times decide which of a pair's ratings is the latest. To take the "
                "highest, set `combine` to max."
            ) from error
        time, found = None, str(error)  # which stops only a model or a protocol that needs times
    roles = roles._replace(time=time)
    record = {
        f"{role}_column": columns.as_option(sheet, at) for role, at in roles._asdict().items()
    }
    # To have found none is not to have been told so: a later file's ratings must not be ignored.
    for role in "rating_column", "basket_column":
        if record[role] == "none":
            del record[role]
    learnt: dict[str, object] = {"has_header": bool(sheet.header)}
    if isinstance(found, str):
        rows = rows._replace(no_times=found)
    else:
        rows = rows._replace(times=found.seconds)
        learnt |= {"has_dates": found.has_dates, "day_first": found.day_first}
    learnt |= scale.settled(sheet, roles.rating, rows, reading)
    return rows._replace(reading=reading.model_copy(update=record | learnt)), roles


def _times(sheet: Sheet, roles: Roles, reading: Reading) -> tuple[int | None, Times | str]:
    """Their column and the times, or else why there are none."""
    if is_none(reading.time_column):
        return None, "`time_column` is none."
    if roles.time is not None:
        return roles.time, read_times(sheet, roles.time, reading, is_certain=True)
    at = columns.time_column(sheet, [at for at in range(len(sheet.columns)) if at not in roles])
    if at is None:
        return None, f"{sheet.name}: no column is known to hold times. Set `time_column`."
    is_certain = bool(sheet.header and key(sheet.header[at]) in columns.TIMES)
    return at, read_times(sheet, at, reading, is_certain)


def _baskets(sheet: Sheet, column: int) -> Column:
    baskets = sheet.ids(column)
    if "" in baskets.values:
        problem = "the order is missing. Fill it in, or set `basket_column` to none."
        sheet.fail(column, baskets.values.index(""), problem)
    return baskets


def _withdrawn(sheet: Sheet, roles: Roles, reading: Reading) -> RatingRows:
    """What tells these rows in an earlier file. Nothing else of them needs to be readable."""
    rows = RatingRows(sheet.unchecked_ids(roles.user), sheet.unchecked_ids(roles.item))
    if roles.basket is not None:
        rows = rows._replace(baskets=sheet.unchecked_ids(roles.basket))
    if roles.rating is not None:
        with suppress(InputError):
            rows = rows._replace(ratings=_ratings(sheet, roles.rating, reading.decimal))
    if roles.time is not None:
        with suppress(InputError):
            rows = rows._replace(times=read_times(sheet, roles.time, reading, True).seconds)
    return rows


def _account(sheet: Sheet, roles: Roles, reading: Reading) -> list[str]:
    ids = (
        f"users in column {sheet.title(roles.user)} {sheet.examples(roles.user)}, "
        f"items in {sheet.title(roles.item)} {sheet.examples(roles.item)}"
    )
    if not sheet.header and reading.user_column is None:
        ids += "; to exchange them, set `user_column` to 2 and `item_column` to 1"
    is_summed = reading.combine == "sum"
    used = ["every row counts 1" if is_summed else "every row is a preference"]
    if roles.rating is not None:
        used = [f"{'quantities' if is_summed else 'ratings'} in {sheet.title(roles.rating)}"]
    if roles.time is not None:
        used.append(f"times in {sheet.title(roles.time)}")
    if roles.basket is not None:
        used.append(f"baskets in {sheet.title(roles.basket)}")
    if reading.ordered:
        used.append("rows are oldest first")
    read = *roles, *(columns.named(sheet, name, "where") for name in reading.where)
    ignored = [at for at in range(len(sheet.columns)) if at not in read]
    return [ids, "; ".join([*used, f"columns ignored: {sheet.titles(ignored) or 'none'}"])]


def _ratings(sheet: Sheet, column: int, decimal: str | None) -> np.ndarray:
    codes, values = sheet.cells(column)
    if all(value.lower() in YES_NO for value in values):
        return np.array([YES_NO[value.lower()] for value in values])[codes]
    return numbers_in(sheet, [column], decimal)[:, 0]
