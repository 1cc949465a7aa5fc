"""The rows of a ratings file, repeats included."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import sparse

Combine = Literal["max", "sum", "latest"]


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
    combine: Combine = "max"  # which of a pair's values counts, or that they add up
    ties_are_baskets: bool = False  # whether, without `basket`, a user's events of one time are one
    no_times: str = "The dataset has none."  # why `time` is None

    @classmethod
    def of(cls, likes: sparse.csr_array) -> Self:
        """One for each entry of a matrix."""
        return cls(*likes.tocoo().coords)

    def __len__(self) -> int:
        return len(self.user)

    @property
    def is_like(self) -> np.ndarray:
        """Marks the preferences. Only these events count, so a cut hides any later return."""
        if self.value is None or self.combine == "max":
            return self.could_be_like
        pair, ratings = self.combined()
        return self._is_positive(self.value) & (ratings >= self.like_from)[pair]

    @property
    def could_be_like(self) -> np.ndarray:
        """Marks the events that would be preferences if no other took them back."""
        if self.value is None:
            return np.ones(len(self), bool)
        if self.combine == "sum":
            return replace(self, value=self.value.clip(0)).is_like
        return self._is_positive(self.value)

    def _is_positive(self, value: np.ndarray) -> np.ndarray:
        return value > 0 if self.combine == "sum" else value >= self.like_from

    def combined(self) -> tuple[np.ndarray, np.ndarray]:
        """Each event's pair, numbered by user and item, and each pair's one rating.

        A plain interaction is rated infinity. Of ratings that are equally late, the highest counts.
        """
        pair = numbered(self.pairs())
        if self.value is None:
            return pair, np.full(pair.max(initial=-1) + 1, np.inf)
        if self.combine == "sum":
            return pair, np.bincount(pair, self.value).round(9)
        value = self.value
        if self.combine == "latest" and self.clock is not None:
            value = np.where(self.clock == highest(self.clock, pair)[pair], value, -np.inf)
        return pair, highest(value, pair)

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

    def followed_by(self, later: "Events") -> Self:
        """These and then others, such as a validation file's, which may have fewer columns."""
        if (later.value is None, later.like_from) != (self.value is None, self.like_from):
            later = later.where(later.is_like)
            later = replace(later, value=np.full(len(later), self.like_from))
        if later.time is None and self.time is not None:
            later = replace(later, time=np.full(len(later), self.time.max() + 1))
        parts = {}
        for name in "user", "item", "value", "time", "basket", "place":
            first, second = getattr(self, name), getattr(later, name)
            if first is not None and name in ("basket", "place"):  # which each numbers from 0
                second = first.max() + 1 + (np.arange(len(later)) if second is None else second)
            if first is not None:
                parts[name] = np.concatenate([first, second])
        return replace(self, **parts)  # type: ignore[arg-type]


def numbered(*keys: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct combination of the keys, rising with the first of them."""
    order = np.lexsort(keys[::-1]) if keys[1:] else np.argsort(keys[0])
    is_new = np.zeros(len(order), bool)
    for key in keys:
        in_order = key[order]
        is_new[1:] |= in_order[1:] != in_order[:-1]
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(is_new, dtype=np.int32)
    return numbers


def highest(values: np.ndarray, groups: np.ndarray, size: int = 0) -> np.ndarray:
    """The highest value of each group, or minus infinity, for at least `size` groups."""
    found = np.full(max(size, groups.max(initial=-1) + 1), -np.inf)
    np.maximum.at(found, groups, values.astype(float, copy=False))
    return found
