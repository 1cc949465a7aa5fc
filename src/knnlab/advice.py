"""Recommendations for named users, with their reasons: what `recommend` and `recommend_for` do."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from tqdm import tqdm

from knnlab.data import preferences
from knnlab.data.datasets import Ratings
from knnlab.errors import InputError
from knnlab.recommend.base import best_items

USERS_PER_BLOCK = 256


class Advice(NamedTuple):
    user: str | None  # None for someone who is not in the data
    rank: int
    item: str
    score: float
    basis: str  # "model", or "popular" where the model has nothing to go on
    because: dict[str, float]  # the user's own items, with fractions of the score


def advise(
    ratings: Ratings,
    model: Any,
    *,
    users: Sequence[str] | None,
    items: Sequence[str] | None,
    n: int,
    explain: bool,
    like_from: float | None,
    log: Callable[[str], object] | None = None,
) -> Iterator[Advice]:
    """Advice for `users` (None: everyone) or for a newcomer who likes `items`.

    No item is recommended that the user has rated, whatever the rating.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}.")
    if explain and not hasattr(model, "explain"):
        raise InputError(f"{type(model).__name__} cannot explain; the neighbour models can.")
    shape, entries = (len(ratings.users), len(ratings.items)), ratings.train
    R, dislikes = preferences.binarise(entries, shape, like_from, None, "The data")
    rated = entries.where(np.ones(len(entries.user), bool), shape)
    if log:
        log(preferences.summary(entries, R, dislikes))
    if items is None:
        rows = np.arange(shape[0]) if users is None else _positions(users, ratings.users, "user")
    else:
        liked = np.isin(np.arange(shape[1]), _positions(items, ratings.items, "item"))
        newcomer = sparse.csr_array(liked[None], dtype=np.float32)
        R, rated, rows = (
            sparse.vstack([R, newcomer]),
            sparse.vstack([rated, newcomer]),
            np.array([shape[0]]),
        )
    if log:
        log(f"fitting {type(model).__name__}")
    model.fit(R.copy())
    counts = R.sum(axis=0)
    popular = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    lists = _model_lists(model, R, rated, rows, n)
    is_quiet = not log or len(rows) == 1
    progress = tqdm(lists, total=len(rows), unit=" users", delay=1, disable=is_quiet)
    for row, best in zip(rows, progress, strict=True):
        user = ratings.users[row] if row < shape[0] else None
        for rank, (item, score) in enumerate(best, 1):
            shares = model.explain(row, item) if explain else {}
            total = sum(shares.values())
            because = {ratings.items[j]: share / total for j, share in shares.items()}
            yield Advice(user, rank, ratings.items[item], score, "model", because)
        if len(best) < n:
            taken = {*rated[[row]].indices, *(item for item, _ in best)}
            spare = [item for item in popular[: n + len(taken)] if item not in taken]
            for rank, item in enumerate(spare[: n - len(best)], len(best) + 1):
                yield Advice(user, rank, ratings.items[item], np.nan, "popular", {})


def _model_lists(
    model: Any, R: sparse.csr_array, rated: sparse.csr_array, rows: np.ndarray, n: int
) -> Iterator[list[tuple[int, float]]]:
    """Each user's best unrated items. A score of exactly 0 says nothing, and is left out."""
    for first in range(0, len(rows), USERS_PER_BLOCK):
        block = rows[first : first + USERS_PER_BLOCK]
        n_liked, seen = np.diff(R[block].indptr), rated[block]
        depth = min(n + int((np.diff(seen.indptr) - n_liked).max()), R.shape[1])
        tops, scores = best_items(model, R, block, depth)
        for at, own in enumerate(np.split(seen.indices, seen.indptr[1:-1])):
            keep = (tops[at] >= 0) & (scores[at] != 0) & ~np.isin(tops[at], own) & (n_liked[at] > 0)
            yield list(zip(tops[at, keep][:n].tolist(), scores[at, keep][:n].tolist(), strict=True))


def _positions(wanted: Sequence[str], ids: list[str], what: str) -> np.ndarray:
    position = {name: at for at, name in enumerate(ids)}
    if unknown := [name for name in wanted if name not in position]:
        raise InputError(
            f"There is no {what} '{unknown[0]}' in the data. "
            f"Ids are text, and look like {', '.join(map(repr, ids[:3]))}."
        )
    return np.array([position[name] for name in wanted], np.int64)
