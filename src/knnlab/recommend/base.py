"""The interface of a recommender: `fit` and `scores`. The rest has a plain default."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict
from scipy import sparse

from knnlab.errors import InputError
from knnlab.recommend.ranks import Point, Ranks, rank_each, scored_blocks

# Every model is a pydantic dataclass with these settings, so a wrong parameter fails at once.
PARAMETERS = ConfigDict(extra="forbid", allow_inf_nan=False)


class Recommender(ABC):
    """A model of positive-only preferences R, a sparse matrix of users × items."""

    def fit(self, R: Any) -> Self:
        """Learn from R, in which every entry above 0 is one preference."""
        self.R_ = as_preferences(R)
        self._fit(self.R_)
        return self

    def scores(self, users: ArrayLike) -> np.ndarray:
        """s(u, i) for the given rows of R and all items, known ones included."""
        return self._scores(self._rows(users))

    def recommend(self, users: ArrayLike, n: int = 10) -> np.ndarray:
        """Each user's n best unknown items, best first, ties to the lower index.

        A row ends in -1s if its user has fewer than n unknown items.
        """
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        return self._top(self._rows(users), min(n, self.R_.shape[1]))[0]

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        """Rank `targets` at every grid point. Models override this to share work."""
        return rank_each(cls, R, points, targets)

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        """For data of this size, the values past which a parameter changes nothing."""
        return {}

    @abstractmethod
    def _fit(self, R: sparse.csr_array) -> None: ...

    @abstractmethod
    def _scores(self, users: np.ndarray) -> np.ndarray: ...

    def _top(self, users: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        return top_items(self, self.R_, users, n)

    def _rows(self, users: ArrayLike) -> np.ndarray:
        if not hasattr(self, "R_"):
            raise InputError(f"Call fit before using {type(self).__name__}.")
        return positions(users, self.R_.shape[0], "user")


def as_preferences(R: Any) -> sparse.csr_array:
    """R as a canonical matrix of ones, leaving the caller's copy alone."""
    R = sparse.csr_array(R, dtype=np.float32, copy=True)
    if R.ndim != 2 or 0 in R.shape:
        raise InputError(f"R must be a matrix of users × items, but has shape {R.shape}.")
    if not np.all(R.data >= 0):
        raise InputError("R holds a negative value or NaN; it takes positive-only feedback.")
    R.sum_duplicates()
    R.eliminate_zeros()
    R.data[:] = 1
    R.indices, R.indptr = sparse.safely_cast_index_arrays(R, np.int32)
    return R


def positions(values: ArrayLike, size: int, what: str) -> np.ndarray:
    """Checked indices: compiled kernels would read past the end without complaint."""
    values = np.atleast_1d(values)
    if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
        raise InputError(f"Give each {what} as its whole-number position in R.")
    outside = values[(values < 0) | (values >= size)]
    if outside.size:
        raise InputError(f"There is no {what} {outside[0]}: R has {what}s 0 to {size - 1}.")
    return values.astype(np.int64)


def top_items(
    model: Any, R: sparse.csr_array, users: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """The n best unknown items and their scores, for any model that has `scores`."""
    items = np.empty((len(users), n), np.int64)
    best = np.empty((len(users), n))
    for block, scores in scored_blocks(model, users, R):
        order = np.argsort(-scores, axis=1, kind="stable")[:, :n]
        best[block] = np.take_along_axis(scores, order, axis=1)
        items[block] = np.where(np.isnan(best[block]), -1, order)
    return items, best


def best_items(
    model: Any, R: sparse.csr_array, users: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray]:
    """`top_items`, by the model's own faster way if it is one of ours."""
    return model._top(users, n) if isinstance(model, Recommender) else top_items(model, R, users, n)
