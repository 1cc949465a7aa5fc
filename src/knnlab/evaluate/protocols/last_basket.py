"""Each user's latest basket as targets."""

from typing import Literal

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset, RatingsData
from knnlab.evaluate.protocols.base import History, Refitting
from knnlab.evaluate.splits import Split, per_row

NO_BASKETS = "Set `basket_column`, which tells baskets apart where times do not"


class LastBasket(Refitting):
    needs = (
        "users with three or more baskets, and without `include_seen` a new item in the last two"
    )

    order: Literal["time"] = "time"

    def refuses(self, data: Dataset) -> str | None:
        if isinstance(data, RatingsData) and not data.has_baskets and data.lacks("times"):
            return (
                f"the protocol `last_basket` finds no baskets: {data.lacks('times')}. {NO_BASKETS}"
            )
        return super().refuses(data)

    def history(self, data: Preferences) -> History:
        """By event: what an earlier basket held stays in training, whatever the last one holds."""
        return History.of(data, True, self.include_seen, by_event=True)

    def carve(self, history: History, seed: int) -> tuple[Split, History]:
        units = history.units
        assert units is not None and history.times is not None
        if (baskets := units.time if units.basket is None else units.basket) is None:
            raise InputError(f"{units.no_times} {NO_BASKETS}.")
        distinct, basket = np.unique(baskets, return_inverse=True)
        lots = np.random.default_rng(seed).random(len(distinct))[basket]
        oldest_first = basket[np.lexsort((lots, history.times, units.user))]
        latest = oldest_first[history.likes.indptr[units.user + 1] - 1]
        is_latest = basket == latest
        has_others = (
            np.bincount(units.user, is_latest)[units.user] < per_row(history.likes)[units.user]
        )
        return history.carved(is_latest & has_others)

    def describe(self) -> str:
        repeats = "" if self.include_seen else " Its items that the user had before are no targets."
        return (
            "The latest basket of every user who has two or more is held out for testing."
            f"{repeats} {self._inner_sentence()}"
        )
