"""A user's ratings or plain interactions, and the names of their items."""

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, Rated
from knnlab.data.read import columns, times, wide
from knnlab.data.read.columns import ITEM_CODES, ITEMS, USERS, YES_NO, wanted_names
from knnlab.data.read.dialect import NUMBER, UnevenRows, key
from knnlab.data.read.numbers import numbers_in
from knnlab.data.read.sheet import MISSING, Sheet
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.settings import ColumnName, FileOptions, RatingOptions

NAMES = frozenset({"name", "title", "itemname", "movietitle", "productname", "booktitle"})
DESCRIPTIONS = frozenset({"description", "itemdescription", "productdescription"})
MEMBERS = {
    "main": ("ratings.*", "u.data", "*.inter", "train.*", "interactions.*"),
    "train": ("train.*",),
    "validation": ("valid*",),
    "test": ("test.*",),
    "names": ("movies.*", "items.*", "names.*", "u.item", "*.item"),
}


def read_ratings(location: str, options: RatingOptions, role: str = "main") -> tuple[Rated, str]:
    """The file's rows, and an account of what was read."""
    if role in ("validation", "test"):
        options = options.model_copy(
            update={"ignore_lines": [], "time_column": "none", "basket_column": None}
        )
    if options.layout == "matrix" and options.ordered:
        raise InputError("`layout` matrix holds no order. Remove `ordered`.")
    if options.layout in ("lists", "matrix") and options.basket_column:
        raise InputError(f"`layout` {options.layout} has no columns. Remove `basket_column`.")
    if options.layout in ("lists", "matrix"):
        return _read_wide(location, options, role)
    try:
        sheet = read_sheet(location, options, [header_of(options)], MEMBERS[role])
    except UnevenRows as error:
        advice = "If a line is a user and then that user's items, set `layout` to lists."
        raise InputError(f"{error} {advice}") from error
    refuse_total_row(sheet)
    if not (options.layout or options.user_column or options.item_column or options.rating_column):
        columns.refuse_wide(sheet)
    return ratings_of(sheet, options)


def header_of(options: RatingOptions) -> list[frozenset[str]]:
    users = wanted_names(options.user_column, USERS)
    return [users, wanted_names(options.item_column, ITEMS | ITEM_CODES)]


def _read_wide(location: str, options: RatingOptions, role: str) -> tuple[Rated, str]:
    read = wide.read_lists if options.layout == "lists" else wide.read_matrix
    sheet = read(location, options, MEMBERS[role], wanted_names(options.user_column, USERS))
    is_plain = columns.is_none(options.rating_column)
    plain = RatingOptions(decimal=options.decimal, rating_column="none" if is_plain else None)
    rated, account = ratings_of(sheet, plain)
    return rated._replace(no_times=f"`layout` {options.layout} holds no times."), account


def id_columns(sheet: Sheet, options: RatingOptions) -> tuple[int, int]:
    user = columns.id_column(sheet, options.user_column, "user")
    item = columns.id_column(sheet, options.item_column, "item")
    if user == item:
        raise InputError(f"{sheet.name}: `user_column` and `item_column` are the same column.")
    return user, item


def ratings_of(sheet: Sheet, options: RatingOptions) -> tuple[Rated, str]:
    """The sheet's complete rows, and an account of what was read."""
    user, item = id_columns(sheet, options)
    is_untimed = columns.is_none(options.time_column)
    given = None if is_untimed else options.time_column
    time = None if given is None else columns.named(sheet, given, "time_column")
    given = options.basket_column
    basket = None if given is None else columns.named(sheet, given, "basket_column")
    others = [at for at in range(len(sheet.columns)) if at not in (user, item, time, basket)]
    rating = columns.rating_column(sheet, options.rating_column, others)
    others = [at for at in others if at != rating]

    rows, skipped = _complete_rows(sheet, user, item, rating)
    sheet = sheet if rows is None else sheet.only(rows)
    ratings = None if rating is None else _ratings(sheet, rating, options.decimal)
    seconds, no_times = None, "`time_column` is none."
    if not is_untimed:
        try:
            at = columns.time_column(sheet, others) if time is None else time
            is_certain = at == time or bool(sheet.header and key(sheet.header[at]) in columns.TIMES)
            seconds, time = times.seconds(sheet, at, options.time_format, is_certain), at
        except InputError as error:  # only a protocol that needs times is stopped by this
            no_times, time = str(error), None

    ids = (
        f"users in column {sheet.title(user)} (such as {_some(sheet, user)}), "
        f"items in {sheet.title(item)} (such as {_some(sheet, item)})"
    )
    if not sheet.header and options.user_column is None:
        ids += "; to exchange them, set `user_column` to 2 and `item_column` to 1"
    used = ["every row is a preference" if rating is None else f"ratings in {sheet.title(rating)}"]
    if time is not None:
        used.append(f"times in {sheet.title(time)}")
    if basket is not None:
        used.append(f"baskets in {sheet.title(basket)}")
    if options.ordered:
        used.append("rows are oldest first")
    kept = user, item, rating, time, basket
    ignored = [at for at in range(len(sheet.columns)) if at not in kept]
    used.append(f"columns ignored: {sheet.titles(ignored) or 'none'}")
    baskets = None if basket is None else sheet.text(basket)
    rated = Rated(sheet.cells(user), sheet.cells(item), ratings, seconds, no_times, rows, baskets)
    return rated, "\n".join([sheet.summary, ids, "; ".join(used), skipped])


def _some(sheet: Sheet, column: int) -> str:
    return ", ".join(repr(value[:30]) for value in sheet.sample(column)[:3])


def _complete_rows(
    sheet: Sheet, user: int, item: int, rating: int | None
) -> tuple[np.ndarray | None, str]:
    """The rows with a user, an item and a rating (None for all), and a line on the others."""
    keep, reasons = np.ones(len(sheet), bool), []
    for what, column in ("a user", user), ("an item", item), ("a rating", rating):
        if column is not None:
            codes, values = sheet.cells(column)
            missing = MISSING if column == rating else {""}  # NA can be an id
            lacks = keep & np.array([value.lower() in missing for value in values])[codes]
            if lacks.any():
                reasons.append(f"{lacks.sum():,} without {what} in column {sheet.title(column)}")
                keep &= ~lacks
    if 2 * keep.sum() < len(sheet):
        raise InputError(
            f"{sheet.name}: most of its {len(sheet):,} rows are incomplete: {', '.join(reasons)}. "
            "Check `user_column`, `item_column`, `rating_column` (which can be none) and `layout`."
        )
    return np.flatnonzero(keep) if reasons else None, f"rows skipped: {', '.join(reasons) or 0}"


def _ratings(sheet: Sheet, column: int, decimal: str | None) -> np.ndarray:
    codes, values = sheet.cells(column)
    if all(value.lower() in YES_NO for value in values):
        return np.array([YES_NO[value.lower()] for value in values])[codes]
    return numbers_in(sheet, [column], decimal)[:, 0]


def read_items(location: str, options: RatingOptions, *others: ColumnName | None) -> Sheet:
    """A table with a row for each item. `others` are columns by which its header can be told."""
    named = (wanted_names(column, frozenset()) for column in others)
    wanted = frozenset().union(*_id_names(options), *named)
    # A header that is taken for data only names an item that does not exist.
    plain = FileOptions(encoding=options.encoding, max_megabytes=options.max_megabytes)
    return read_sheet(location, plain, [[wanted]], MEMBERS["names"], headerless=True)


def item_ids(sheet: Sheet, options: RatingOptions) -> int:
    """The column of such a table that has a usual name for ids, or else the first."""
    return _first_named(sheet, _id_names(options)) or 0


def _id_names(options: RatingOptions) -> list[frozenset[str]]:
    return [wanted_names(options.item_column, ITEMS), ITEMS, ITEM_CODES, frozenset({"id"})]


def read_names(location: str, options: RatingOptions) -> tuple[dict[str, str], str]:
    """Item names by id, and a line on the columns that they come from."""
    sheet = read_items(location, options, options.name_column)
    item = item_ids(sheet, options)
    if options.name_column is not None:
        name = columns.named(sheet, options.name_column, "name_column")
    else:
        name = _name_column(sheet, item)
    names = dict(_pairs(sheet.cells(item), sheet.cells(name)))
    return names, (
        f"read {len(names):,} names from {sheet.name}: items in column {sheet.title(item)}, names "
        f"in {sheet.title(name)} (such as {_some(sheet, name)}); `name_column` chooses another"
    )


def _first_named(sheet: Sheet, tiers: list[frozenset[str]]) -> int | None:
    keys = list(map(key, sheet.header or []))
    return next((at for usual in tiers for at, name in enumerate(keys) if name in usual), None)


def _pairs(items: Column, titles: Column) -> list[tuple[str, str]]:
    codes = set(zip(items.codes.tolist(), titles.codes.tolist(), strict=True))
    return sorted(filter(all, ((items.values[i], titles.values[t]) for i, t in codes)))


def _name_column(sheet: Sheet, item: int) -> int:
    """The column with a usual name, or else the other one of the first two."""
    name = _first_named(sheet, [NAMES, DESCRIPTIONS])
    is_doubtful = False
    if name is None:
        name = 1 if item == 0 else 0
        is_doubtful = item > 1 or name == len(sheet.columns)
        is_doubtful = is_doubtful or all(map(NUMBER.fullmatch, sheet.sample(name)))
    if not is_doubtful:
        pairs = _pairs(sheet.cells(item), sheet.cells(name))
        if len(pairs) <= 1.5 * len(dict(pairs)):  # else it names the order or the customer
            return name
    raise InputError(
        f"{sheet.name}: it is unclear which column names the items. Set `name_column` to a "
        "column's name, or its number from 1."
    )
