"""All the rows that a model was fitted on, and how they were read: what an update adds to."""

from dataclasses import dataclass, field

from knnlab.data.datasets import Column, RatingRows
from knnlab.data.events import Events
from knnlab.data.read.own_items import ItemSheet
from knnlab.data.settings import Reading
from knnlab.serve.ids import Ids


@dataclass(frozen=True)
class Ledger:
    reading: Reading
    events: Events  # in the order of the rows, and numbered as the model's users and items are
    baskets: list[str] = field(default_factory=list)  # their ids
    item_table: ItemSheet | None = None
    names: dict[str, str] = field(default_factory=dict)  # also of items that are yet to come
    files: list[str] = field(default_factory=list)  # a digest of each

    def rows(self, users: Ids, items: Ids) -> RatingRows:
        events = self.events
        return RatingRows(
            Column(events.user, users.texts),
            Column(events.item, items.texts),
            events.value,
            events.time,
            "The model's earlier rows have none.",
            baskets=None if events.basket is None else Column(events.basket, self.baskets),
            reading=self.reading,
        )
