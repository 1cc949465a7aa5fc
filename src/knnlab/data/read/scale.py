"""The scale of a file's ratings, and which of a pair's ratings counts."""

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import RatingRows
from knnlab.data.events import highest, numbered
from knnlab.data.read.columns import RATINGS
from knnlab.data.read.dialect import key
from knnlab.data.read.sheet import Sheet
from knnlab.data.settings import Reading

THUMBS = -1, 0, 1


def settled(
    sheet: Sheet, column: int | None, rows: RatingRows, reading: Reading
) -> dict[str, object]:
    """What the first file decides. A later one whose ratings do not fit that is refused."""
    has_order = rows.times is not None or reading.ordered
    if reading.combine == "latest" and reading.has_header is None and not has_order:
        raise InputError(f"`combine` latest needs times or `ordered`. {rows.no_times}")
    found: dict[str, object] = {"combine": reading.combine or ("latest" if has_order else "max")}
    if column is None or rows.ratings is None or reading.combine == "sum":
        return found
    if reading.top_rating:
        _require_within(sheet, column, rows.ratings, reading.top_rating)
        return found
    # With a threshold of the user's own, a column of another name may hold counts without an end.
    if reading.like_from is None or (sheet.header and key(sheet.header[column]) in RATINGS):
        top = top_of(rows.ratings)
        found["top_rating"] = 5 if top == 1 and (reading.like_from or 1) > 1 else top
    return found


def top_of(ratings: np.ndarray) -> float | None:
    """The end of the usual scale that these ratings are on, if they are on one."""
    if np.isin(ratings, THUMBS).all():
        return 1
    return min((top for top in (5, 10) if ratings.max() <= top), default=None)


def _require_within(sheet: Sheet, column: int, ratings: np.ndarray, top: float) -> None:
    is_thumb = np.isin(ratings, THUMBS)
    is_off = ~is_thumb if top == 1 else ratings > top
    if top > 1 and is_thumb.all() and ratings.min() < ratings.max() == 1:
        is_off = ratings < 1
    if is_off.any():
        earlier = "are likes and dislikes" if top == 1 else f"go up to {top:g}"
        problem = f"the rating {ratings[is_off][0]:g} is on another scale, as the earlier ones"
        advice = "Convert them to that scale, as one `like_from` holds for all."
        sheet.fail_at(int(is_off.argmax()), column, f"{problem} {earlier}. {advice}")


def are_conflicting(rows: RatingRows) -> bool:
    """Whether a pair has two different ratings."""
    if rows.ratings is None:
        return False
    pair = numbered(rows.users.numbers(), rows.items.numbers())
    return bool(np.any(highest(rows.ratings, pair)[pair] > rows.ratings))
