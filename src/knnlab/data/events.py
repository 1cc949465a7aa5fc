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
    basket: np.ndarray | None = None
    place: np.ndarray | None = None  # in data that is `ordered`, a number that rises with each
    like_from: float = 0
    is_summed: bool = False  # whether a pair's values add up, so that a return cancels a purchase
    no_times: str = "The dataset has none."  # why `time` is None

    @classmethod
    def of(cls, likes: sparse.csr_array) -> Self:
        """One for each entry of a matrix."""
        return cls(*likes.tocoo().coords)

    def __len__(self) -> int:
        return len(self.user)

    @property
    def is_like(self) -> np.ndarray:
        """A sum is over these events alone, so that a cut in time hides later returns."""
        if self.value is None:
            return np.ones(len(self), bool)
        if not self.is_summed:
            return self.value >= self.like_from
        pair = np.unique(self.pairs(), return_inverse=True)[1]
        return (self.value > 0) & (np.bincount(pair, self.value).round(9) >= self.like_from)[pair]

    def settled(self) -> Self:
        """Events that stay preferences, or not, whichever others are taken away."""
        if not self.is_summed:
            return self
        return replace(self.where(self.is_like), is_summed=False, like_from=0)

    @property
    def clock(self) -> np.ndarray | None:
        """What tells the earlier of two events."""
        return self.time if self.place is None else self.place

    def in_order_of_rows(self) -> Self:
        """The same events, of which the earlier row is the older unless times say otherwise."""
        rows = np.arange(len(self))
        if self.time is not None:
            rows[np.argsort(self.time, kind="stable")] = rows.copy()
        return replace(self, place=rows)

    def where(self, chosen: np.ndarray | slice) -> Self:
        """The events that a mask marks, or at some positions."""
        parts = {n: v[chosen] if isinstance(v, np.ndarray) else v for n, v in vars(self).items()}
        return type(self)(**parts)  # type: ignore[arg-type]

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

    def oldest_first(self) -> Self:
        """By user, and then by age. Equals are shuffled by a hash of their user and item, so that
        neither ids nor the file's order nor any other event shows in their order.
        """
        lots = self.pairs().astype(np.uint64)
        for _ in range(2):
            lots = (lots ^ lots >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        keys = self.value, lots, self.clock, self.user
        return self.where(np.lexsort([key for key in keys if key is not None]))

    def by_pair(self) -> np.ndarray:
        """The positions of the preferences, by user, by item and then by age."""
        liked = np.flatnonzero(self.is_like)
        keys = self.basket, self.clock, self.pairs()
        return liked[np.lexsort([key[liked] for key in keys if key is not None])]

    def first_likes(self) -> Self:
        """Each pair's earliest preference, in the order of the matrix's entries."""
        order = self.by_pair()
        return self.where(order[np.diff(self.pairs()[order], prepend=-1) > 0])
