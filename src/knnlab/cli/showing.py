"""Recommendations and similar items on the screen."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from knnlab.recommend.neighbours.model import POPULARITY
from knnlab.serve.ids import Id, text
from knnlab.serve.lists_file import ItemNames, in_words
from knnlab.serve.output import log

REASONS_PRINTED, DOUBTS_PRINTED = 3, 2
DOUBT = 0.005  # a smaller share would print as 0%
NEGATIVE_SHARES = (
    "A negative share counts against the item: given your other likes, people who like that one "
    "too choose it less often. The other shares then add up to more than 100%."
)


def print_recommendations(lists: pd.DataFrame, names: ItemNames) -> None:
    has_doubts = False
    for user, group in groupby(lists.itertuples(), lambda row: row.user):
        print("For someone who likes those items:" if user is None else f"For user {text(user)}:")
        rows = list(group)
        for row, title in zip(rows, _titles([row.item for row in rows], names), strict=True):
            basis = "popular (not personal)" if row.basis == "popular" else _score(row)
            print(f"{row.rank:4}. {title}  {basis}")
            because = dict(getattr(row, "because", {}))
            popularity = because.pop(POPULARITY, 0)
            if reasons := [(item, share) for item, share in because.items() if share > 0]:
                print(f"      because you liked {_first(reasons, REASONS_PRINTED, names)}")
            doubts = [(item, share) for item, share in reversed(because.items()) if share < 0]
            if sum(share for _, share in doubts) <= -DOUBT:
                print(f"      although you liked {_first(doubts, DOUBTS_PRINTED, names)}")
                has_doubts = True
            if because and popularity >= DOUBT:
                print(f"      its popularity adds {popularity:.0%}")
    if has_doubts:
        print(NEGATIVE_SHARES)
    if lists.empty:
        log("Nothing to recommend: every item that anyone prefers is rated already, or ruled out.")


def print_similar(items: list[Id], lists: pd.DataFrame, names: ItemNames) -> None:
    by_item = {item: list(rows) for item, rows in groupby(lists.itertuples(), lambda r: r.item)}
    for item in items:
        [title], rows = _titles([item], names), by_item.get(item, [])
        print(f"Like {title}:" if rows else f"The model knows nothing like {title}.")
        for row, title in zip(rows, _titles([row.similar for row in rows], names), strict=True):
            print(f"{row.rank:4}. {title}  {_score(row)}")


def _score(row: Any) -> str:
    is_by_text = getattr(row, "basis", "") == "text"
    return f"{row.score:.4g}  (by text)" if is_by_text else f"{row.score:.4g}"


def _titles(items: Sequence[Id], names: ItemNames) -> list[str]:
    """Padded to one width."""
    titles = [f"{names[item]} [{text(item)}]" if item in names else text(item) for item in items]
    width = max(map(len, titles), default=0)
    return [title.ljust(width) for title in titles]


def _first(shares: Sequence[tuple[Id, float]], count: int, names: ItemNames) -> str:
    shown = ", ".join(in_words(shares[:count], names, 0))
    return f"{shown} and {len(shares) - count} more" if len(shares) > count else shown
