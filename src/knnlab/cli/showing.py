"""Recommendations and similar items on the screen."""

from collections.abc import Iterable, Sequence

from knnlab.serve.ids import Id, text
from knnlab.serve.lists_file import ItemNames, in_words
from knnlab.serve.output import log
from knnlab.serve.recommendations import Recommendation, Similar

BY_TEXT = "  (by text)"
REASONS_PRINTED, DOUBTS_PRINTED = 3, 2
DOUBT = 0.005  # a smaller share would print as 0%
NEGATIVE_SHARES = (
    "A negative share counts against the item: given your other likes, people who like that one "
    "too choose it less often. The other shares then add up to more than 100%."
)


def print_recommendations(lists: Iterable[list[Recommendation]], names: ItemNames) -> None:
    is_empty, has_doubts = True, False
    for rows in filter(None, lists):
        user, is_empty = rows[0].user, False
        print("For someone who likes those items:" if user is None else f"For user {text(user)}:")
        for row, title in zip(rows, _titles([row.item for row in rows], names), strict=True):
            basis = "popular (not personal)" if row.basis == "popular" else f"{row.score:.4g}"
            basis += BY_TEXT * (row.basis == "text")
            print(f"{row.rank:4}. {title}  {basis}")
            if reasons := [(item, share) for item, share in row.because.items() if share > 0]:
                print(f"      because you liked {_first(reasons, REASONS_PRINTED, names)}")
            doubts = [(item, share) for item, share in reversed(row.because.items()) if share < 0]
            if sum(share for _, share in doubts) <= -DOUBT:
                print(f"      although you liked {_first(doubts, DOUBTS_PRINTED, names)}")
                has_doubts = True
    if has_doubts:
        print(NEGATIVE_SHARES)
    if is_empty:
        log("Nothing to recommend: every item that anyone prefers is rated already, or ruled out.")


def print_similar(lists: Iterable[tuple[Id, list[Similar]]], names: ItemNames) -> None:
    for item, rows in lists:
        [title] = _titles([item], names)
        print(f"Like {title}:" if rows else f"The model knows nothing like {title}.")
        for row, title in zip(rows, _titles([row.similar for row in rows], names), strict=True):
            print(f"{row.rank:4}. {title}  {row.score:.4g}" + BY_TEXT * (row.basis == "text"))


def _titles(items: Sequence[Id], names: ItemNames) -> list[str]:
    """Padded to one width."""
    titles = [f"{names[item]} [{text(item)}]" if item in names else text(item) for item in items]
    width = max(map(len, titles), default=0)
    return [title.ljust(width) for title in titles]


def _first(shares: Sequence[tuple[Id, float]], count: int, names: ItemNames) -> str:
    shown = ", ".join(in_words(shares[:count], names, 0))
    return f"{shown} and {len(shares) - count} more" if len(shares) > count else shown
