"""Training and test data for the paper's two set-ups (Sections 5.1 to 5.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from knnlab.errors import InputError


@dataclass(frozen=True)
class Split:
    """R, the hit sets and, in the random-selected set-up, the dislikes. All are users × items."""

    train: sparse.csr_array
    hits: sparse.csr_array
    dislikes: sparse.csr_array | None = None

    def __post_init__(self) -> None:
        if self.train.multiply(self.targets).nnz:
            raise ValueError("A test item is also a training preference.")
        if not self.hits.nnz:
            raise InputError(
                "No user can be tested. The user-selected set-up needs users with three "
                "preferences; the random-selected one needs users with a preference and a dislike "
                "in the test file, and with two preferences and a dislike in the training file."
            )

    @cached_property
    def targets(self) -> sparse.csr_array:
        """Every entry that needs a rank."""
        return self.hits if self.dislikes is None else self.hits + self.dislikes

    @property
    def users(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.hits.indptr))


def hold_out(R: sparse.csr_array, seed: int) -> sparse.csr_array:
    """One random preference of every user who has two or more."""
    counts = np.diff(R.indptr)
    tested = counts >= 2
    entries = R.indptr[:-1][tested] + np.random.default_rng(seed).integers(counts[tested])
    start = np.append(0, np.cumsum(tested)).astype(R.indptr.dtype)
    return sparse.csr_array((R.data[entries], R.indices[entries], start), shape=R.shape)


def random_selected(
    train: sparse.csr_array, hits: sparse.csr_array, dislikes: sparse.csr_array
) -> Split:
    """Drop test ratings of training preferences, then the users who lack a hit or a dislike."""
    hits, dislikes = (test - test.multiply(train) for test in (hits, dislikes))
    tested = (np.diff(hits.indptr) > 0) & (np.diff(dislikes.indptr) > 0)
    keep = sparse.diags_array(tested, dtype=train.dtype, format="csr")
    return Split(train, (keep @ hits).sorted_indices(), (keep @ dislikes).sorted_indices())


def without(
    R: sparse.csr_array, held_out: sparse.csr_array, dislikes: sparse.csr_array | None = None
) -> Split:
    """The split that tests on `held_out` and trains on the rest of R."""
    train = R - held_out
    return (
        Split(train, held_out) if dislikes is None else random_selected(train, held_out, dislikes)
    )
