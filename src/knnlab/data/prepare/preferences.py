"""Binarising: from ratings to preferences and dislikes (Section 5); and the iterated core."""

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.datasets import PairRatings
from knnlab.data.settings import ANY_AMOUNT

LIKE_FROM, DISLIKE_UP_TO = 4.0, 2.0  # the paper's, for ratings up to 5


def threshold(entries: PairRatings, like_from: float | None, where: str) -> float:
    """The lowest rating that is a preference. The paper's is the default only on its scale."""
    if like_from is not None:
        return like_from
    highest = entries.rating.max()
    if highest == 1 and np.isin(entries.rating, (-1, 0, 1)).all():
        return 1.0
    if np.isfinite(highest) and highest > 5:
        raise InputError(
            f"{where} has ratings up to {highest:g}, and the default threshold is for ratings up "
            "to 5. Set `like_from` to the lowest rating that is a preference, or `rating_column` "
            "to 'none' if every row is one."
        )
    return LIKE_FROM


def binarise(
    entries: PairRatings,
    shape: tuple[int, int],
    like_from: float | None,
    dislike_up_to: float | None,
    where: str,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Preferences and dislikes."""
    like_from = threshold(entries, like_from, where)
    likes = entries.rating >= like_from
    if not likes.any():
        raise InputError(
            f"{where} has no preference at all: its highest rating is {entries.rating.max():g}, "
            f"and `like_from` is {like_from:g}."
        )
    dislikes = ~likes & (
        entries.rating <= (DISLIKE_UP_TO if dislike_up_to is None else dislike_up_to)
    )
    return entries.where(likes, shape), entries.where(dislikes, shape)


def summary(
    entries: PairRatings,
    likes: sparse.csr_array,
    dislikes: sparse.csr_array,
    like_from: float | None,
) -> str:
    pairs = len(entries.rating)
    rule = "no threshold"
    if like_from == ANY_AMOUNT:
        rule = "a sum above 0"
    elif np.isfinite(entries.rating[0]):
        rule = f"rated {threshold(entries, like_from, 'The data'):g} or more"
    return (
        f"{likes.nnz:,} preferences ({rule}: {likes.nnz / pairs:.1%} of the pairs), "
        f"{dislikes.nnz:,} dislikes, {pairs - likes.nnz - dislikes.nnz:,} taken as unknown"
    )


def warnings(entries: PairRatings, like_from: float | None) -> list[str]:
    highest = entries.rating.max()
    if threshold(entries, like_from, "The data") < highest or highest == 1:
        return []
    if entries.rating.min() == highest:
        return []
    return [f"Only the highest rating, {highest:g}, is a preference. `like_from` sets the lowest."]


def core(
    likes: sparse.csr_array, min_per_user: int, min_per_item: int
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the most users and items that have these numbers of preferences among themselves."""
    users, items = (np.ones(size, bool) for size in likes.shape)
    while True:
        enough_items = users & (likes @ items.astype(np.float32) >= min_per_user)
        enough_users = items & (enough_items.astype(np.float32) @ likes >= min_per_item)
        if np.array_equal(enough_items, users) and np.array_equal(enough_users, items):
            return users, items
        users, items = enough_items, enough_users


def core_name(min_per_user: int, min_per_item: int) -> str:
    return f"core of {min_per_user} per user and {min_per_item} per item"
