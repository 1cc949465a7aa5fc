"""Each user's latest basket as targets."""

from dataclasses import replace
from typing import Literal

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset, RatingsData
from knnlab.evaluate.protocols._history import event_history_of
from knnlab.evaluate.protocols.base import History, Refitting
from knnlab.evaluate.splits import Split

NO_BASKETS = "It needs a row for each item, with times or a `basket_column`"


class LastBasket(Refitting):
    needs = (
        "users with three or more baskets, and without `include_seen` a new item in the last two"
    )

    order: Literal["time"] = "time"

    def refuses(self, data: Dataset) -> str | None:
        if isinstance(data, RatingsData) and not data.may_have_baskets and data.lacks("times"):
            return (
                f"the protocol `last_basket` finds no baskets: {data.lacks('times')}. {NO_BASKETS}"
            )
        return super().refuses(data)

    def history(self, data: Preferences) -> History:
        """By event: what an earlier basket held stays in training, whatever the last one holds."""
        events = replace(data.events, ties_are_baskets=True)
        history = event_history_of(
            replace(data, events=events), True, self.include_seen, has_repeats=True
        )
        if not history.has_baskets:
            raise InputError(f"{events.no_times} {NO_BASKETS}.")
        return history

    def hold_out(self, history: History, seed: int) -> tuple[Split, History]:
        return history.held_out(history.last(np.ones(history.units.shape[0], int), seed))

    def describe(self) -> str:
        repeats = "" if self.include_seen else " Its items that the user had before are no targets."
        held = "We hold out the latest basket of every user who has two or more for testing."
        return held + repeats
