"""A split of preferences: what a model learns from and sees of a test user, and the targets."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.prepared import ItemTable

AnySplit = TypeVar("AnySplit")
WHOLE_BASKETS = (
    "A split by time never cuts through an order, or through a user's rows of one time. If those "
    "are no baskets, set `basket_column` to none."
)


class Untestable(InputError):
    """A split leaves no user with both a history and a target."""


@dataclass(frozen=True)
class Split:
    """All matrices are users × items, with a 1 for each entry.

    train: R, what a model is fitted on.
    hits: the preferences that it should rank high.
    dislikes: in the random-selected set-up, the items that it should rank below the hits.
    shown: the histories of new users, whose rows of R are empty.
    rows, columns: the dataset's users and items that the matrices keep, if not all.
    unreachable: targets among the items left out, with the dataset's columns.
    neutral: the other items that test users rated in the random-selected set-up.
    include_seen: whether a user's own items are ranked too, and so can be targets.
    candidates: marks the only items that are ranked, if not all are.
    events, shown_events, item_table: what lies behind `train` and `shown`, in the dataset's
        numbering. They are there only for models that have `needs`, and measures that read items.
    facts: counts for the report.
    """

    train: sparse.csr_array
    hits: sparse.csr_array
    dislikes: sparse.csr_array | None = None
    shown: sparse.csr_array | None = None
    unreachable: sparse.csr_array | None = None
    rows: np.ndarray | None = None
    columns: np.ndarray | None = None
    neutral: sparse.csr_array | None = None
    include_seen: bool = False
    candidates: np.ndarray | None = None
    events: Events | None = None
    shown_events: Events | None = None
    item_table: ItemTable | None = None
    facts: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.include_seen and self.known.multiply(self.targets).nnz:
            raise ValueError("A test item is also a training preference.")
        if not self.hits.nnz:
            raise Untestable("No user can be tested.")

    @property
    def shape(self) -> tuple[int, int]:
        return self.train.shape

    @property
    def known(self) -> sparse.csr_array:
        """The histories that test users are scored from."""
        return self.train if self.shown is None else self.shown

    @cached_property
    def targets(self) -> sparse.csr_array:
        """Every entry that needs a rank."""
        return sum((m for m in (self.dislikes, self.neutral) if m is not None), self.hits)

    @cached_property
    def is_hit(self) -> np.ndarray:
        """For each entry of `targets`."""
        return np.ones(self.hits.nnz, bool) if self.dislikes is None else self.is_in(self.hits)

    def is_in(self, part: sparse.csr_array) -> np.ndarray:
        """Marks the entries of `targets` that are in this part of them."""
        return (self.targets + part).data > 1

    @property
    def n_candidates(self) -> int:
        return self.shape[1] if self.candidates is None else int(self.candidates.sum())

    @property
    def n_trained_users(self) -> int:
        """|U|. Where users are scored from outside the model, their empty rows do not count."""
        return self.shape[0] if self.shown is None else int(np.count_nonzero(per_row(self.train)))

    @cached_property
    def users(self) -> np.ndarray:
        """The rows that are tested."""
        return np.flatnonzero(self._hits_by_row)

    @cached_property
    def relevant(self) -> np.ndarray:
        """|T(u)| for each test user, unreachable targets included."""
        return self._hits_by_row[self.users]

    @cached_property
    def owners(self) -> np.ndarray:
        """For each entry of `targets`, its user's place in `users`."""
        return np.repeat(np.arange(len(self.users)), per_row(self.targets)[self.users])

    @cached_property
    def listed(self) -> np.ndarray:
        """The rows that get a top list."""
        return np.flatnonzero(per_row(self.known))

    @cached_property
    def item_counts(self) -> np.ndarray:
        """c(i) in R."""
        return np.bincount(self.train.indices, minlength=self.train.shape[1])

    @cached_property
    def _hits_by_row(self) -> np.ndarray:
        return per_row(self.hits) + (0 if self.unreachable is None else per_row(self.unreachable))

    def dataset_users(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.rows is None else self.rows[rows]

    def dataset_items(self, columns: np.ndarray) -> np.ndarray:
        return columns if self.columns is None else self.columns[columns]

    def sample(self, n_users: int, seed: int) -> Self:
        """The same split, tested on at most n of its users."""
        is_kept = np.zeros(self.train.shape[0], bool)
        is_kept[np.random.default_rng(seed).permutation(self.users)[:n_users]] = True
        return replace(
            self,
            hits=of_users(self.hits, is_kept),
            dislikes=None if self.dislikes is None else of_users(self.dislikes, is_kept),
            unreachable=None if self.unreachable is None else of_users(self.unreachable, is_kept),
        )

    def without_cold_targets(self) -> Self:
        hits = where(self.hits, self.item_counts[self.hits.indices] > 0)
        facts = self.facts | {"cold_targets": int(self.relevant.sum()) - hits.nnz}
        none = None if self.unreachable is None else sparse.csr_array(self.unreachable.shape)
        return replace(self, hits=hits, unreachable=none, facts=facts)


@dataclass(frozen=True)
class Nested(Generic[AnySplit]):
    """An outer split, and inner ones that hold none of its targets."""

    outer: AnySplit
    inner: list[AnySplit]


def per_row(matrix: sparse.csr_array) -> np.ndarray:
    return np.diff(matrix.indptr)


def where(matrix: sparse.csr_array, is_kept: np.ndarray) -> sparse.csr_array:
    """The matrix with only some of its entries, which are marked in CSR order."""
    starts = np.append(0, np.cumsum(is_kept))[matrix.indptr].astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[is_kept], matrix.indices[is_kept], starts), matrix.shape)


def of_users(matrix: sparse.csr_array, is_kept: np.ndarray) -> sparse.csr_array:
    return where(matrix, np.repeat(is_kept, per_row(matrix)))


def apart_from(matrix: sparse.csr_array, other: sparse.csr_array) -> sparse.csr_array:
    return matrix - matrix.multiply(other > 0)


def cold_users(train: sparse.csr_array, test: sparse.csr_array) -> int:
    return int(np.count_nonzero(per_row(test)[per_row(train) == 0]))


def warm_only(
    train: sparse.csr_array, test: sparse.csr_array, all_items: bool, **more: Any
) -> Split:
    """The split without users, and unless `all_items` without items, that training lacks.

    A target among those items can never be ranked, and still counts against its user.
    """
    rows = np.flatnonzero(per_row(train))
    is_candidate = (np.bincount(train.indices, minlength=train.shape[1]) > 0) | all_items
    train, test, columns = train[rows], test[rows], np.flatnonzero(is_candidate)
    unreachable = where(test, ~is_candidate[test.indices])
    return Split(
        train[:, columns], test[:, columns], None, None, unreachable, rows, columns, **more
    )


def one_of_each(R: sparse.csr_array, seed: int, least: int = 2) -> np.ndarray:
    """Marks one random entry of every user who has at least so many."""
    counts, is_drawn = per_row(R), np.zeros(R.nnz, bool)
    tested = counts >= least
    is_drawn[R.indptr[:-1][tested] + np.random.default_rng(seed).integers(counts[tested])] = True
    return is_drawn


def last_of_each(R: sparse.csr_array, sizes: np.ndarray, seed: int) -> np.ndarray:
    """Marks each user's `sizes` last entries in a random order."""
    users = np.repeat(np.arange(R.shape[0]), per_row(R))
    lots = np.random.default_rng(seed).random(R.nnz)
    order = np.lexsort((lots, users))
    is_drawn = np.empty(R.nnz, bool)
    is_drawn[order] = np.arange(R.nnz) >= (R.indptr[1:] - sizes)[users]
    return is_drawn


def share_of(counts: np.ndarray, share: float) -> np.ndarray:
    """The nearest whole number, but at least 1 and never all: 0 of a single preference."""
    return np.maximum(np.minimum(np.maximum(np.floor(share * counts + 0.5), 1), counts - 1), 0)
