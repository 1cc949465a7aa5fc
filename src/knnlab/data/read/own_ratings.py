"""A user's ratings or plain interactions."""

from collections.abc import Sequence

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows
from knnlab.data.read import columns, times, wide
from knnlab.data.read.columns import (
    BUYERS,
    ITEM_CODES,
    ITEM_LINES,
    ITEMS,
    QUANTITIES,
    RATINGS,
    USERS,
    YES_NO,
    wanted_names,
)
from knnlab.data.read.dialect import UnevenRows, key
from knnlab.data.read.joining import joined
from knnlab.data.read.kept_rows import KeptRows
from knnlab.data.read.numbers import numbers_in
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.settings import RatingOptions

MEMBERS = {
    "main": ("ratings.*", "u.data", "*.inter", "train.*", "interactions.*"),
    "train": ("train.*",),
    "validation": ("valid*",),
    "test": ("test.*",),
}
WIDE = {"lists": wide.read_lists, "baskets": wide.read_baskets, "matrix": wide.read_matrix}


def read_ratings(
    locations: str | Sequence[str], options: RatingOptions, role: str = "main"
) -> tuple[RatingRows, str]:
    """The rows of a file, or of several in turn, and an account of what was read."""
    locations = [locations] if isinstance(locations, str) else locations
    parts = [(location, *read_part(location, options, role)) for location in locations]
    return joined(parts, options), "\n".join(account for *_, account in parts)


def read_part(location: str, options: RatingOptions, role: str = "main") -> tuple[RatingRows, str]:
    """One file's rows, which `joined` has yet to check."""
    if role in ("validation", "test"):
        options = options.model_copy(
            update={"ignore_lines": [], "time_column": "none", "basket_column": None}
        )
    if options.layout == "matrix" and options.ordered:
        raise InputError("`layout` matrix holds no order. Remove `ordered`.")
    if options.layout in WIDE:
        return _read_wide(location, options, role)
    try:
        sheet = read_sheet(location, options, [header_of(options)], MEMBERS[role])
    except UnevenRows as error:
        raise InputError(
            f"{error} If a line is a user and then that user's items, set `layout` to lists. If "
            "it is one basket's items, set `layout` to baskets."
        ) from error
    refuse_total_row(sheet)
    if not (options.layout or options.user_column or options.item_column or options.rating_column):
        columns.refuse_wide(sheet)
    return ratings_of(sheet, options)


def header_of(options: RatingOptions) -> list[frozenset[str]]:
    users = wanted_names(options.user_column, USERS | BUYERS)
    return [users, wanted_names(options.item_column, ITEMS | ITEM_CODES | ITEM_LINES)]


def _read_wide(location: str, options: RatingOptions, role: str) -> tuple[RatingRows, str]:
    for name in "basket_column", "where":
        if getattr(options, name):
            raise InputError(f"`layout` {options.layout} has no columns. Remove `{name}`.")
    read = WIDE[str(options.layout)]
    sheet = read(location, options, MEMBERS[role], wanted_names(options.user_column, USERS))
    is_plain = columns.is_none(options.rating_column)
    plain = RatingOptions(**options.model_dump(include={"decimal", "guest_ids", "combine"}))
    plain.rating_column = "none" if is_plain or options.layout != "matrix" else 3
    rated, account = ratings_of(sheet, plain)
    return rated._replace(no_times=f"`layout` {options.layout} holds no times."), account


def id_columns(sheet: Sheet, options: RatingOptions) -> tuple[int, int]:
    user = columns.id_column(sheet, options.user_column, "user")
    item = columns.id_column(sheet, options.item_column, "item")
    if user == item:
        raise InputError(f"{sheet.name}: `user_column` and `item_column` are the same column.")
    return user, item


def ratings_of(sheet: Sheet, options: RatingOptions) -> tuple[RatingRows, str]:
    """The sheet's complete rows, and an account of what was read."""
    user, item = id_columns(sheet, options)
    is_untimed = columns.is_none(options.time_column)
    given = None if is_untimed else options.time_column
    time = None if given is None else columns.named(sheet, given, "time_column")
    given = options.basket_column
    basket = None if given is None else columns.named(sheet, given, "basket_column")
    others = [at for at in range(len(sheet.columns)) if at not in (user, item, time, basket)]
    is_summed = options.combine == "sum"
    rating = columns.rating_column(
        sheet, options.rating_column, others, QUANTITIES if is_summed else RATINGS
    )
    others = [at for at in others if at != rating]

    kept = _kept(sheet, options, user, item, rating, basket)
    rows = np.flatnonzero(kept.mask) if kept.reasons else None
    skipped = f"rows skipped: {', '.join(kept.reasons) or 0}"
    sheet = sheet if rows is None else sheet.only(rows)
    if not len(sheet):
        nobody = Column(np.zeros(0, int), [])
        return RatingRows(
            nobody, nobody, rows=rows, warnings=(*kept.warnings,)
        ), f"{sheet.summary}\n{skipped}"
    ones = np.ones(len(sheet)) if is_summed else None
    ratings = ones if rating is None else _ratings(sheet, rating, options.decimal)
    seconds, no_times = None, "`time_column` is none."
    if not is_untimed:
        try:
            at = columns.time_column(sheet, others) if time is None else time
            is_certain = at == time or bool(sheet.header and key(sheet.header[at]) in columns.TIMES)
            seconds, time = times.seconds(sheet, at, options.time_format, is_certain), at
        except InputError as error:  # only a protocol that needs times is stopped by this
            no_times, time = str(error), None

    ids = (
        f"users in column {sheet.title(user)} {sheet.examples(user)}, "
        f"items in {sheet.title(item)} {sheet.examples(item)}"
    )
    if not sheet.header and options.user_column is None:
        ids += "; to exchange them, set `user_column` to 2 and `item_column` to 1"
    used = ["every row counts 1" if is_summed else "every row is a preference"]
    if rating is not None:
        used = [f"{'quantities' if is_summed else 'ratings'} in {sheet.title(rating)}"]
    if time is not None:
        used.append(f"times in {sheet.title(time)}")
    if basket is not None:
        used.append(f"baskets in {sheet.title(basket)}")
    if options.ordered:
        used.append("rows are oldest first")
    read = user, item, rating, time, basket, *(columns.named(sheet, n, "") for n in options.where)
    ignored = [at for at in range(len(sheet.columns)) if at not in read]
    used.append(f"columns ignored: {sheet.titles(ignored) or 'none'}")
    baskets = None if basket is None else sheet.text(basket)
    rated = RatingRows(
        sheet.cells(user), sheet.cells(item), ratings, seconds, no_times, rows, baskets
    )
    rated = rated._replace(is_summed=is_summed, warnings=(*kept.warnings,))
    return rated, "\n".join([sheet.summary, ids, "; ".join(used), skipped])


def _kept(
    sheet: Sheet,
    options: RatingOptions,
    user: int,
    item: int,
    rating: int | None,
    basket: int | None,
) -> KeptRows:
    kept = KeptRows(sheet, np.ones(len(sheet), bool))
    for name, wanted in options.where.items():
        kept.where(name, wanted, basket)
    kept.without_guests(user, options.guest_ids)
    kept.complete(user, item, rating)
    return kept


def _ratings(sheet: Sheet, column: int, decimal: str | None) -> np.ndarray:
    codes, values = sheet.cells(column)
    if all(value.lower() in YES_NO for value in values):
        return np.array([YES_NO[value.lower()] for value in values])[codes]
    return numbers_in(sheet, [column], decimal)[:, 0]
