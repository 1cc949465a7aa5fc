"""A user's files of ratings or plain interactions, in any layout."""

from collections.abc import Sequence

from knnlab.core.errors import InputError
from knnlab.data.datasets import RatingRows
from knnlab.data.read import columns, wide
from knnlab.data.read.columns import (
    BUYERS,
    ITEM_CODES,
    ITEM_LINES,
    ITEMS,
    USERS,
    wanted_names,
)
from knnlab.data.read.dialect import UnevenRows
from knnlab.data.read.joining import NO_ROWS, FilePart, joined, settled
from knnlab.data.read.rating_rows import ratings_of
from knnlab.data.read.sheet import NoRows
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.settings import RatingOptions, Reading, is_none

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
    reading, parts = Reading.of(options), list[FilePart]()
    for location in locations:
        parts.append(read_part(location, settled(parts) or reading, role))
    return joined(parts), "\n".join(part.account for part in parts)


def read_part(location: str, reading: Reading, role: str = "main") -> FilePart:
    """One file's rows, which `joined` has yet to check."""
    if role in ("validation", "test"):
        combine = None if reading.combine == "latest" else reading.combine  # it may lack times
        reading = reading.model_copy(update={"ignore_lines": [], "combine": combine})
    if reading.layout == "matrix" and reading.ordered:
        raise InputError("`layout` matrix holds no order. Remove `ordered`.")
    try:
        read = _read_wide if reading.layout in WIDE else _read_rows
        return FilePart(location, *read(location, reading, role))
    except NoRows as error:
        return FilePart(location, NO_ROWS, str(error).rstrip("."))


def _read_rows(location: str, reading: Reading, role: str) -> tuple[RatingRows, str]:
    try:
        sheet = read_sheet(location, reading, [header_of(reading)], MEMBERS[role])
    except UnevenRows as error:
        raise InputError(
            f"{error} If a line is a user and then that user's items, set `layout` to lists. If "
            "it is one basket's items, set `layout` to baskets."
        ) from error
    refuse_total_row(sheet)
    if role in ("validation", "test"):  # which need not have the training file's times and orders
        optional = "time_column", "basket_column"
        absent = [key for key in optional if columns.lacks(sheet, getattr(reading, key))]
        reading = reading.model_copy(update=dict.fromkeys(absent, "none"))
    if not (reading.layout or reading.user_column or reading.item_column or reading.rating_column):
        columns.refuse_wide(sheet)
    return ratings_of(sheet, reading)


def header_of(options: RatingOptions) -> list[frozenset[str]]:
    """The names by which a header is known. One that lacks a column is then refused for that."""
    users, items = USERS | BUYERS, ITEMS | ITEM_CODES | ITEM_LINES
    return [
        users | wanted_names(options.user_column, users),
        items | wanted_names(options.item_column, items),
    ]


def _read_wide(location: str, reading: Reading, role: str) -> tuple[RatingRows, str]:
    for name in "basket_column", "where":
        if getattr(reading, name):
            raise InputError(f"`layout` {reading.layout} has no columns. Remove `{name}`.")
    read = WIDE[str(reading.layout)]
    sheet = read(location, reading, MEMBERS[role], wanted_names(reading.user_column, USERS))
    is_plain = is_none(reading.rating_column) or reading.layout != "matrix"
    shared = {"decimal", "guest_ids", "combine", "like_from", "top_rating"}
    plain = Reading(**reading.model_dump(include=shared), rating_column="none" if is_plain else 3)
    rows, account = ratings_of(sheet, plain)
    found = rows.reading.model_dump(include=shared) if rows.reading else {}
    no_times = f"`layout` {reading.layout} holds no times."
    return rows._replace(no_times=no_times, reading=reading.model_copy(update=found)), account
