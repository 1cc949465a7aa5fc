"""Who has liked and rated what, in the user's own ids."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from knnlab.data.events import Events
from knnlab.data.prepared import ItemTable
from knnlab.serve.ids import Id, Ids, OneOrMore
from knnlab.serve.ledger import Ledger


@dataclass(frozen=True, eq=False)
class ModelData:
    users: Ids
    items: Ids
    likes: sparse.csr_array
    rated: sparse.csr_array  # whatever the rating, so it includes the likes
    names: dict[Id, str] = field(default_factory=dict)  # of items
    ledger: Ledger | None = None  # which a model that was saved in format 1 lacks
    # For a model with `needs`. They are not saved.
    events: Events | None = None
    item_table: ItemTable | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.likes.indices, minlength=len(self.items))

    @cached_property
    def popular(self) -> np.ndarray:
        """The items that anyone likes, the most liked first."""
        return np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]

    def row_of(self, items: OneOrMore) -> sparse.csr_array:
        """The row of someone who likes these items."""
        liked = np.unique(self.items.positions(items)).astype(np.int32)
        parts = np.ones(len(liked), np.float32), liked, np.array([0, len(liked)], np.int32)
        return sparse.csr_array(parts, shape=(1, len(self.items)))

    def events_of(self, items: OneOrMore) -> Events:
        """The events of someone who liked these items in this order."""
        liked = self.items.positions(items)
        why = "Someone new is only a list of items."
        return Events(np.zeros(len(liked), int), liked, no_times=why).in_order_of_rows()

    def with_newcomer(self, items: OneOrMore) -> Self:
        """With one more user, whose id is None."""
        row, events = self.row_of(items), self.events
        if events:  # who has no times or ratings, so that only the order is left to all
            known, new = events.where(events.is_like), self.events_of(items)
            user, item = np.r_[known.user, new.user + len(self.users)], np.r_[known.item, new.item]
            place = None if known.clock is None else np.arange(len(user))
            basket = None if known.basket is None else np.r_[known.basket, np.arange(len(new))]
            events = replace(new, user=user, item=item, basket=basket, place=place)
        return replace(
            self,
            users=Ids([*self.users.values, None], "user"),
            likes=sparse.vstack([self.likes, row]),
            rated=sparse.vstack([self.rated, row]),
            events=events,
        )

    def names_among(self, names: Mapping[Any, str]) -> dict[Id, str]:
        """The names of items that are in the data, under the data's form of their ids."""
        found = ((self.items.find(one), name) for one, name in names.items())
        return {self.items[at]: name for at, name in found if at is not None}
