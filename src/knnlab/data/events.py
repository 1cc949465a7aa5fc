"""The rows of a ratings file, repeats included."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Events:
    """Each array has a value for each event, or is None if the data has no such thing."""

    user: np.ndarray
    item: np.ndarray
    value: np.ndarray | None = None  # the rating or count
    time: np.ndarray | None = None  # Unix seconds
    like_from: float = 0

    def __len__(self) -> int:
        return len(self.user)

    @property
    def is_like(self) -> np.ndarray:
        return np.ones(len(self), bool) if self.value is None else self.value >= self.like_from

    def where(self, chosen: np.ndarray) -> Self:
        """The events that a mask marks, or at some positions."""
        parts = {n: v[chosen] if isinstance(v, np.ndarray) else v for n, v in vars(self).items()}
        return type(self)(**parts)

    def among(self, users: np.ndarray, items: np.ndarray) -> Self:
        """The events of the users and items that the masks mark, numbered anew."""
        kept = self.where(users[self.user] & items[self.item])
        user, item = (np.cumsum(mask, dtype=np.int32) - 1 for mask in (users, items))
        return replace(kept, user=user[kept.user], item=item[kept.item])

    def pairs(self) -> np.ndarray:
        """A number for each event's user and item, which rises with both."""
        return self.user.astype(np.int64) << 32 | self.item

    def likes(self, shape: tuple[int, int]) -> sparse.csr_array:
        """The matrix of ones."""
        is_like = self.is_like
        ones = np.ones(np.count_nonzero(is_like), np.float32)
        return sparse.csr_array((ones, (self.user[is_like], self.item[is_like])), shape).sign()

    def first_likes(self) -> Self:
        """Each pair's earliest preference, in the order of the matrix's entries."""
        liked = self.where(self.is_like)
        assert liked.time is not None
        liked = liked.where(np.lexsort((liked.time, liked.pairs())))
        return liked.where(np.diff(liked.pairs(), prepend=-1) > 0)
