"""One cut in time for everyone: train on what came before it, test on the rest."""

import datetime
from typing import Self

import numpy as np
from pydantic import model_validator

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.prepare.preferences import core
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols.base import (
    RatingsProtocol,
    Repeats,
    Share,
    percent,
    times_of,
)
from knnlab.evaluate.splits import Nested, Split, apart_from, cold_users, share_of, warm_only


class Time(RatingsProtocol):
    """The cut is `date`, or else leaves `test_share` after it. The inner cut is always by share."""

    needs = (
        "a user with a preference before the cut, and one after it for an item known by then; "
        "and the same for the inner cut. Change `date` or `test_share`"
    )

    takes_core = True

    repeats: Repeats = 1
    date: datetime.datetime | None = None
    test_share: Share = 0.2

    @model_validator(mode="after")
    def _is_one_cut(self) -> Self:
        if self.repeats > 1 or self.inner_repeats > 1:
            raise ValueError("a cut in time gives one split, so it takes no repeats")
        if self.date and not self.date.tzinfo:
            self.date = self.date.replace(tzinfo=datetime.UTC)
        return self

    @property
    def needs_times(self) -> bool:
        return True

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        times_of(data)
        assert data.events is not None
        times = _times(data.events.first_likes())  # which no later row can move
        cut = self.date.timestamp() if self.date else self._cut_by_share(times)
        if not times.min() < cut <= times.max():
            lacking = "test" if cut > times.max() else "training"
            raise InputError(
                f"The cut at {_written(cut)} leaves no {lacking} data: "
                f"the preferences run from {_written(times.min())} to "
                f"{_written(times.max())}. Change `{'date' if self.date else 'test_share'}`."
            )
        outer, counts = self._cut(data, data.events, cut)
        past = data.events.where(_times(data.events) < cut)
        inner, _ = self._cut(data, past, self._cut_by_share(times[times < cut]))
        return Nested(outer, [inner], counts)

    def _cut(self, data: Preferences, events: Events, cut: float) -> tuple[Split, dict[str, int]]:
        is_past, shape = _times(events) < cut, data.likes.shape
        past, later = events.where(is_past), events.where(~is_past).likes(shape)
        targets = apart_from(later, past.likes(shape))
        users, items = core(past.likes(shape), *data.core)
        train = past.where(users[past.user] & items[past.item]).likes(shape)
        counts = {"cold_users": cold_users(train, targets), "repeats": later.nnz - targets.nnz}
        return warm_only(train, targets, data.all_candidates), counts

    def _cut_by_share(self, times: np.ndarray) -> float:
        """Preferences at the time of the cut all fall after it."""
        return float(np.sort(times)[-int(share_of(np.array(len(times)), self.test_share))])

    def describe(self) -> str:
        latest = f"the latest {percent(self.test_share)} of"
        tested = f"{latest} all preferences"
        if self.date:
            tested = f"the preferences from {_written(self.date.timestamp())} on"
        return (
            f"One cut in time holds out {tested} for testing. Users without an earlier preference "
            "are left out, and a target that training lacks counts as a miss. Any k-core is taken "
            "of the preferences before the cut. "
            f"Parameters are chosen on {latest} the training data."
        )


def _times(events: Events) -> np.ndarray:
    assert events.time is not None
    return events.time


def _written(seconds: float) -> str:
    return (
        str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00") + " UTC"
    )
