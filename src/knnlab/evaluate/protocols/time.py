"""One cut in time for everyone: train on what came before it, test on the rest."""

import datetime
from typing import Self

import numpy as np
from pydantic import model_validator

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols.base import (
    History,
    RatingsProtocol,
    Repeats,
    Share,
    percent,
    times_of,
)
from knnlab.evaluate.splits import Nested, cold_users, share_of, warm_only, where


class Time(RatingsProtocol):
    """The cut is `date`, or else leaves `test_share` after it. The inner cut is always by share."""

    needs = (
        "a user with a preference before the cut, and one after it for an item known by then; "
        "and the same for the inner cut. Change `date` or `test_share`"
    )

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

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        times = times_of(data)
        cut = self.date.timestamp() if self.date else self._cut_by_share(times)
        if not times.min() < cut <= times.max():
            lacking = "test" if cut > times.max() else "training"
            raise InputError(
                f"The cut at {_written(cut)} leaves no {lacking} data: "
                f"the preferences run from {_written(times.min())} to "
                f"{_written(times.max())}. Change `{'date' if self.date else 'test_share'}`."
            )
        is_past, all_items = times < cut, data.all_candidates
        past, future = History(data.likes, times).where(is_past), where(data.likes, ~is_past)
        outer = warm_only(past.likes, future, all_items)
        is_early = times[is_past] < self._cut_by_share(times[is_past])
        inner = warm_only(where(past.likes, is_early), where(past.likes, ~is_early), all_items)
        return Nested(outer, [inner], {"cold_users": cold_users(past.likes, future)})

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
            "are left out, and a target that nobody preferred before the cut counts as a miss. "
            f"Parameters are chosen on {latest} the training data."
        )


def _written(seconds: float) -> str:
    return (
        str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00") + " UTC"
    )
