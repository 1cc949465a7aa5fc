"""One cut in time for everyone: train on what came before it, test on the rest."""

import datetime
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.prepare.preferences import core
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols._history import event_history_of
from knnlab.evaluate.protocols.base import (
    DataFacts,
    HeldOutEvents,
    Repeats,
    Share,
    percent,
)
from knnlab.evaluate.splits import Nested, Split, apart_from, cold_users, share_of, warm_only


class Time(HeldOutEvents):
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
    def goes_by(self) -> Literal["times"]:
        return "times"

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        if data.events.time is None:
            raise InputError(f"A split by time needs times. {data.events.no_times}")
        history = event_history_of(data, True, self.include_seen, has_repeats=self.include_seen)
        events = history.events
        # A basket counts from its last line, and a pair from its first preference.
        ends = history.ends(_times(events))
        times = ends[history.positions]
        cut = self.date.timestamp() if self.date else self._cut_by_share(times)
        if not times.min() < cut <= times.max():
            lacking = "test" if cut > times.max() else "training"
            raise InputError(
                f"The cut at {_written(cut)} leaves no {lacking} data: "
                f"the preferences run from {_written(times.min())} to "
                f"{_written(times.max())}. Change `{'date' if self.date else 'test_share'}`."
            )
        is_past, inner_cut = ends < cut, self._cut_by_share(times[times < cut])
        inner = self._at(ends[is_past] < inner_cut, data, events.where(is_past))
        return Nested(self._at(is_past, data, events), [inner])

    def _at(self, is_past: np.ndarray, data: Preferences, events: Events) -> Split:
        shape = data.likes.shape
        past, later = events.where(is_past), events.where(~is_past).likes(shape)
        before = past.likes(shape)
        targets = later if self.include_seen else apart_from(later, before)
        if data.core != (1, 1):
            users, items = core(before, *data.core)
            past = past.where(users[past.user] & items[past.item])
        train = past.likes(shape)
        return warm_only(
            train,
            targets,
            data.all_candidates,
            include_seen=self.include_seen,
            events=past if data.has_context else None,
            facts={"cold_users": cold_users(train, targets), "repeats": later.nnz - targets.nnz},
        )

    def _cut_by_share(self, times: np.ndarray) -> float:
        """Preferences at the time of the cut all fall after it."""
        return float(np.sort(times)[-int(share_of(np.array(len(times)), self.test_share))])

    def describe(self) -> str:
        tested = f"the latest {percent(self.test_share)} of all preferences"
        if self.date:
            tested = f"the preferences from {_written(self.date.timestamp())} on"
        return (
            f"One cut in time holds out {tested} for testing. Users without an earlier preference "
            "are left out, and a target that training lacks counts as a miss."
        )

    def describe_choice(self, data: DataFacts | None) -> str:
        share = percent(self.test_share)
        return f"For validation, a second cut holds out the latest {share} of the training data."


def _times(events: Events) -> np.ndarray:
    assert events.time is not None
    return events.time


def _written(seconds: float) -> str:
    return (
        str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00") + " UTC"
    )
