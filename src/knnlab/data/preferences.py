"""Binarising: from ratings to preferences and dislikes (Section 5)."""

import numpy as np
from scipy import sparse

from knnlab.data.datasets import Entries
from knnlab.errors import InputError

LIKE_FROM, DISLIKE_UP_TO = 4.0, 2.0  # the paper's, for ratings up to 5


def binarise(
    entries: Entries,
    shape: tuple[int, int],
    like_from: float | None,
    dislike_up_to: float | None,
    where: str,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Preferences and dislikes. The paper's thresholds are the default only on its scale."""
    highest = entries.rating.max()
    if like_from is None and np.isfinite(highest) and highest > 5:
        raise InputError(
            f"{where} has ratings up to {highest:g}, and the default threshold is for ratings up "
            "to 5. Set `like_from` to the lowest rating that is a preference, or `rating_column` "
            "to 'none' if every row is one."
        )
    like_from = LIKE_FROM if like_from is None else like_from
    likes = entries.rating >= like_from
    if not likes.any():
        raise InputError(
            f"{where} has no preference at all: its highest rating is {highest:g}, and "
            f"`like_from` is {like_from:g}."
        )
    dislikes = ~likes & (
        entries.rating <= (DISLIKE_UP_TO if dislike_up_to is None else dislike_up_to)
    )
    return entries.where(likes, shape), entries.where(dislikes, shape)


def summary(entries: Entries, likes: sparse.csr_array, dislikes: sparse.csr_array) -> str:
    unknown = len(entries.rating) - likes.nnz - dislikes.nnz
    return f"{likes.nnz:,} preferences, {dislikes.nnz:,} dislikes, {unknown:,} taken as unknown"
