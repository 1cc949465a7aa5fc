"""Who has liked and rated what, in the user's own ids."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.recommend.context import Context, context_for, needs_of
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
    prepared: Preferences | None = None  # to fit and to tune on; it is not saved

    def context_for(self, model: object) -> list[Context]:
        """The argument that follows R in the model's `fit`, if it takes one."""
        if needs_of(model) is None:
            return []
        assert self.prepared
        return [context_for(model, self.prepared.events.oldest_first(), self.prepared.item_table)]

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
        assert self.prepared
        row, events, new = self.row_of(items), self.prepared.events, self.events_of(items)
        # They have no times or ratings, so that only the order is left to everyone.
        known = events.where(events.is_like).oldest_first()
        user, item = np.r_[known.user, new.user + len(self.users)], np.r_[known.item, new.item]
        place = None if known.clock is None else np.arange(len(user))
        basket = None if known.basket is None else np.r_[known.basket, np.arange(len(new))]
        events = replace(new, user=user, item=item, basket=basket, place=place)
        likes = sparse.vstack([self.likes, row])
        return replace(
            self,
            users=Ids([*self.users.values, None], "user"),
            likes=likes,
            rated=sparse.vstack([self.rated, row]),
            prepared=replace(self.prepared, events=events, likes=likes),
        )

    def names_among(self, names: Mapping[Any, str]) -> dict[Id, str]:
        """The names of items that are in the data, under the data's form of their ids."""
        found = ((self.items.find(one), name) for one, name in names.items())
        return {self.items[at]: name for at, name in found if at is not None}
