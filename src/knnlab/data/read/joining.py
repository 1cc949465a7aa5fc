"""The rows of several files as one, and what can be checked only of them all."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows
from knnlab.data.events import numbered
from knnlab.data.read.alike import lookalikes, require_zeros_kept
from knnlab.data.settings import Reading

NOBODY = Column(np.zeros(0, int), [])
NO_ROWS = RatingRows(NOBODY, NOBODY)


class FilePart(NamedTuple):
    name: str
    rows: RatingRows
    account: str


def settled(parts: Sequence[FilePart]) -> Reading | None:
    """The record of the first part that has rows, by which all later ones are read."""
    return next((part.rows.reading for part in parts if part.rows.reading), None)


def joined(parts: Sequence[FilePart]) -> RatingRows:
    """In the order given. There are times only if every part has them."""
    if len({part.name for part in parts}) < len(parts):
        raise InputError(f"A file is named twice among {', '.join(part.name for part in parts)}.")
    whole = reduce(_followed_by, parts[1:], parts[0].rows)
    warnings = [line for part in parts for line in part.rows.warnings]
    if not len(whole.users.codes):
        raise InputError(" ".join([f"No row is left: {parts[-1].account}.", *warnings]))
    warnings += lookalikes(whole.users.values, "users")
    warnings += lookalikes(whole.items.values, "items")
    return whole._replace(warnings=tuple(warnings), withdrawn=None)


def _followed_by(earlier: RatingRows, part: FilePart) -> RatingRows:
    later = part.rows
    if earlier.reading is None:  # it has no rows
        return later
    require_zeros_kept(later.users.values, earlier.users.values, part.name)
    require_zeros_kept(later.items.values, earlier.items.values, part.name)
    for again in later, later.withdrawn:
        if again and (is_replaced := _is_among(earlier, again)).any():
            earlier = earlier.where(~is_replaced)
    if later.reading is None:
        return earlier
    if (earlier.ratings is None) != (later.ratings is None):
        raise InputError(
            f"Only one of {part.name} and the earlier rows has ratings. Set `rating_column`."
        )
    if earlier.baskets and not later.baskets:
        raise InputError(f"{part.name} has no baskets, and the earlier rows have.")
    users = Column.joined([earlier.users, later.users])
    if later.reading.layout == "baskets":  # each part has numbered its own from 1
        users = users._replace(values=[str(n + 1) for n in range(len(users.values))])
    return earlier._replace(
        users=users,
        items=Column.joined([earlier.items, later.items]),
        ratings=_end_to_end(earlier.ratings, later.ratings),
        times=_end_to_end(earlier.times, later.times),
        no_times=earlier.no_times if earlier.times is None else later.no_times,
        baskets=earlier.baskets
        and later.baskets
        and Column.joined([earlier.baskets, later.baskets]),
    )


def _is_among(earlier: RatingRows, later: RatingRows) -> np.ndarray:
    """Marks the earlier rows that come again: with the same user, item, and order or time.

    A return may carry the number of its order. It stands only for a return of the same time.
    """
    times, values = (
        _end_to_end(earlier.times, later.times),
        _end_to_end(earlier.ratings, later.ratings),
    )
    keys = [Column.joined(both).numbers() for both in zip(earlier[:2], later[:2], strict=True)]
    is_summed = earlier.reading is not None and earlier.reading.combine == "sum"
    is_return = values < 0 if is_summed and values is not None else np.zeros(len(keys[0]), bool)
    if earlier.baskets and later.baskets:
        keys.append(Column.joined([earlier.baskets, later.baskets]).numbers())
        times = None if times is None else np.where(is_return, times, 0)
    elif times is None:
        return np.zeros(len(earlier.users.codes), bool)
    row = numbered(*keys, is_return, *([] if times is None else [times]))
    first, second = np.split(row, [len(earlier.users.codes)])
    return np.isin(first, second)


def _end_to_end(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    return None if first is None or second is None else np.concatenate([first, second])
