"""All the rows that a model was fitted on, and how they were read: what an update adds to."""

from dataclasses import dataclass, field

from knnlab.data.datasets import Column, RatingRows
from knnlab.data.events import Events
from knnlab.data.read.sheet import Sheet
from knnlab.data.settings import RatingOptions
from knnlab.serve.ids import Ids, text


@dataclass(frozen=True)
class Ledger:
    options: RatingOptions
    events: Events  # in the order of the rows, and numbered as the model's users and items are
    baskets: list[str] = field(default_factory=list)  # their ids
    item_table: Sheet | None = None
    names: dict[str, str] = field(default_factory=dict)  # also of items that are yet to come
    files: list[str] = field(default_factory=list)  # a digest of each

    def rows(self, users: Ids, items: Ids) -> RatingRows:
        events = self.events
        return RatingRows(
            Column(events.user, list(map(text, users.values))),
            Column(events.item, list(map(text, items.values))),
            events.value,
            events.time,
            "The model's earlier rows have none.",
            baskets=None if events.basket is None else Column(events.basket, self.baskets),
            is_summed=self.options.combine == "sum",
        )
