"""Where target items rank, and each user's top list, from one pass over the scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.hooks import Hooks
from knnlab.recommend.matrices import as_preferences, checked, shaped_like

BLOCK_CELLS = 2**19
SORT_FROM = 8  # targets of one user; for fewer, counting is cheaper


class Ranks(NamedTuple):
    """What every measure needs. A target that its user already has ranks below all others."""

    above: np.ndarray  # points × targets: how many unknown items score higher
    tied: np.ndarray  # points × targets: how many others score the same
    top: np.ndarray  # points × users with a history × depth, padded with -1
    seconds: np.ndarray  # CPU time of fitting, per point; shared work counts for each that uses it


class RankingRequest(NamedTuple):
    """Fit on R, rank `targets`, and list each user's `depth` best items."""

    R: sparse.csr_array
    targets: sparse.csr_array
    depth: int


class Rules(NamedTuple):
    """Departures from the usual ranking, which is of all the items that a user lacks."""

    include_seen: bool = False
    candidates: np.ndarray | None = None  # marks the only items that are ranked
    context_of: Callable[[np.ndarray], Any] | None = None  # some new users', for `scores_new`

    @property
    def rank_the_unseen(self) -> bool:
        return not self.include_seen and self.candidates is None


USUAL = Rules()
# What a class's `_rank_shared` gives: the ranks of some of the models, with their positions.
Shared = Iterator[tuple[Sequence[int], Ranks]]


def rank_shared(make: Any, points: Sequence[Mapping[str, Any]], request: RankingRequest) -> Ranks:
    """The ranks at every point, in their order, from a class of ours that shares work."""
    R = as_preferences(request.R)
    request = RankingRequest(R, shaped_like(R, checked(request.targets)), request.depth)
    indices, ranks = zip(*make._rank_shared([make(**p) for p in points], request), strict=True)
    order = np.argsort(np.concatenate(indices))
    return Ranks(*(np.concatenate(field)[order] for field in zip(*ranks, strict=True)))


def rank_targets(
    model: Any,
    known: sparse.csr_array,
    targets: sparse.csr_array,
    depth: int = 0,
    are_new: bool = False,
    rules: Rules = USUAL,
) -> Ranks:
    """The ranks that one fitted model gives to the entries of `targets`, in their order."""
    known, targets = checked(known), shaped_like(known, checked(targets))
    hooks = Hooks.of(model)
    if are_new and not hooks.scores_new:
        raise InputError(
            f"{type(model).__name__} cannot score new users. Give it a method "
            "scores_new(histories), which takes a sparse matrix of new users × items "
            "and returns their scores. With `needs`, it takes a context too."
        )
    if hooks.rank and rules.rank_the_unseen:
        return hooks.rank(known, targets, depth, are_new, rules)
    is_listed = np.diff(known.indptr) > 0
    users = np.flatnonzero((np.diff(targets.indptr) > 0) | (is_listed & (depth > 0)))
    ranks = empty_ranks(1, int(is_listed.sum()), targets.nnz, depth)
    start, place = targets.indptr.tolist(), np.cumsum(is_listed) - 1
    for block, scores in scored_blocks(model, users, known, are_new, rules):
        for user, row in zip(users[block].tolist(), scores, strict=True):
            own = slice(start[user], start[user + 1])
            _count(row, targets.indices[own], ranks.above[0, own], ranks.tied[0, own])
            if depth and is_listed[user]:
                best = best_of(row, depth)
                ranks.top[0, place[user], : len(best)] = best
    return ranks


def empty_ranks(points: int, listed: int, targets: int, depth: int) -> Ranks:
    above, tied = np.zeros((2, points, targets), np.int32)
    return Ranks(above, tied, np.full((points, listed, depth), -1, np.int32), np.zeros(points))


def scored_blocks(
    model: Any,
    users: np.ndarray,
    known: sparse.csr_array,
    are_new: bool = False,
    rules: Rules = USUAL,
) -> Iterator[tuple[slice, np.ndarray]]:
    """Checked scores for a few users at a time, with NaN for the items that are not ranked."""
    method = f"{type(model).__name__}.{'scores_new' if are_new else 'scores'}"
    step = max(1, BLOCK_CELLS // known.shape[1])
    for first in range(0, len(users), step):
        block = slice(first, first + step)
        own = known[users[block]]
        if are_new:
            context = [rules.context_of(users[block])] if rules.context_of else []
            scores = model.scores_new(own.copy(), *context)
        else:
            scores = model.scores(users[block].copy())
        if np.ma.is_masked(scores):
            raise InputError(f"{method} returned masked values, which cannot be ranked.")
        scores = np.asarray(checked(scores).toarray() if sparse.issparse(scores) else scores)
        if scores.shape != own.shape or scores.dtype.kind not in "biuf":
            raise InputError(
                f"{method} returned shape {scores.shape} of {scores.dtype}; "
                f"it must be numbers of shape {own.shape}, users × items."
            )
        scores = scores.astype(np.result_type(scores, np.float32), order="C")  # our own copy
        if np.isnan(scores.min()):
            raise InputError(f"{method} returned NaN, which cannot be ranked.")
        if not rules.include_seen:
            scores[np.arange(len(scores)).repeat(np.diff(own.indptr)), own.indices] = np.nan
        if rules.candidates is not None:
            scores[:, ~rules.candidates] = np.nan
        yield block, scores


def best_of(scores: np.ndarray, n: int) -> np.ndarray:
    """The positions of the n highest scores that are not NaN, ties to the lower position."""
    keys, last = -scores, min(n, len(scores)) - 1
    bound = np.partition(keys, last)[last]  # NaN sorts last
    if np.isnan(bound):
        bound = np.inf
    better = np.flatnonzero(keys < bound)
    level = np.flatnonzero(keys == bound)[: n - len(better)]
    return np.concatenate([better[keys[better].argsort(kind="stable")], level])


def grouped(keys: Iterable[Any]) -> list[list[int]]:
    """The positions of equal keys: the grid points that can share work."""
    groups: dict[str, list[int]] = {}
    for index, key in enumerate(keys):
        groups.setdefault(repr(key), []).append(index)
    return list(groups.values())


def _count(scores: np.ndarray, items: np.ndarray, above: np.ndarray, tied: np.ndarray) -> None:
    """Fill in one user's ranks."""
    if len(items) >= SORT_FROM:
        ordered, own = np.sort(-scores), -scores[items]
        above[:] = ordered.searchsorted(own)
        tied[:] = np.where(np.isnan(own), 0, ordered.searchsorted(own, "right") - above - 1)
        return
    for at, item in enumerate(items.tolist()):
        score = scores[item]
        if equal := np.count_nonzero(scores == score):
            above[at], tied[at] = np.count_nonzero(scores > score), equal - 1
        else:
            above[at] = np.count_nonzero(~np.isnan(scores))
