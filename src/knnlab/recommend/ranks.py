"""Where target items rank. Counting the scores above a target needs no sort."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.errors import InputError

Point = Mapping[str, Any]
BLOCK_CELLS = 2**19


class Ranks(NamedTuple):
    """Per grid point and target, how many unknown items score higher and how many others tie."""

    above: np.ndarray
    tied: np.ndarray


def scored_blocks(
    model: Any, users: np.ndarray, known: sparse.csr_array
) -> Iterator[tuple[slice, np.ndarray]]:
    """Checked scores for a few users at a time, with NaN in place of their known items."""
    name, n_items = type(model).__name__, known.shape[1]
    step = max(1, BLOCK_CELLS // n_items)
    for first in range(0, len(users), step):
        block = slice(first, first + step)
        scores = model.scores(users[block])
        scores = np.asarray(scores.toarray() if sparse.issparse(scores) else scores)
        expected = (len(users[block]), n_items)
        if scores.shape != expected or scores.dtype.kind not in "biuf":
            raise InputError(
                f"{name}.scores returned shape {scores.shape} of {scores.dtype}; "
                f"it must be numbers of shape {expected}, users × items."
            )
        if np.isnan(scores).any():
            raise InputError(f"{name}.scores returned NaN, which cannot be ranked.")
        scores = scores.astype(np.result_type(scores, np.float32))
        scores[known[users[block]].nonzero()] = np.nan
        yield block, scores


def rank_targets(model: Any, known: sparse.csr_array, targets: sparse.csr_array) -> Ranks:
    """The ranks that one fitted model gives to the entries of `targets`, in their order."""
    users = np.flatnonzero(np.diff(targets.indptr))
    above, tied = [], []
    for block, scores in scored_blocks(model, users, known):
        for user, row in zip(users[block], scores, strict=True):
            for item in targets.indices[targets.indptr[user] : targets.indptr[user + 1]]:
                above.append(np.count_nonzero(row > row[item]))
                tied.append(np.count_nonzero(row == row[item]) - 1)
    return Ranks(np.array([above], np.int32), np.array([tied], np.int32))


def rank_each(
    model_class: Callable[..., Any],
    R: sparse.csr_array,
    points: Sequence[Point],
    targets: sparse.csr_array,
) -> Ranks:
    """The plain loop over a grid, which needs only `fit` and `scores`."""

    def rank(point: Point) -> Ranks:
        model = model_class(**point)
        model.fit(R.copy())  # a user's model may write to its argument
        return rank_targets(model, R, targets)

    return in_grid_order(([index], rank(point)) for index, point in enumerate(points))


def grouped(keys: Iterable[Any]) -> list[list[int]]:
    """The positions of equal keys: the grid points that can share work."""
    groups: dict[str, list[int]] = {}
    for index, key in enumerate(keys):
        groups.setdefault(repr(key), []).append(index)
    return list(groups.values())


def in_grid_order(parts: Iterable[tuple[Sequence[int], Ranks]]) -> Ranks:
    """Join ranks that were computed for groups of grid points."""
    indices, ranks = zip(*parts, strict=True)
    order = np.argsort(np.concatenate(indices))
    return Ranks(*(np.concatenate(field)[order] for field in zip(*ranks, strict=True)))
