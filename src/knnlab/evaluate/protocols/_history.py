"""Users' preferences as something to hold targets out of.

Each row of the data falls on one side of a cut. Only then does each side become a matrix, so
nothing on the test side, such as a return or a lower rating, can change what is trained on.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.events import Events, highest, numbered
from knnlab.data.prepared import Preferences
from knnlab.evaluate.splits import Split, apart_from, last_of_each, of_users, per_row, where


@dataclass(frozen=True)
class PairHistory:
    """Whole pairs, in no order. It has their events only if a split is to carry them."""

    units: sparse.csr_array  # an entry for each thing that can be a target
    events: Events | None

    def matrix(self) -> sparse.csr_array:
        return self.units

    def carried(self) -> Events | None:
        return self.events

    def last(self, sizes: np.ndarray, seed: int) -> np.ndarray:
        """Marks so many of each user's units, at random."""
        return last_of_each(self.units, sizes, seed)

    def of_users(self, is_kept: np.ndarray) -> Self:
        events = None if self.events is None else self.events.where(is_kept[self.events.user])
        return replace(self, units=of_users(self.units, is_kept), events=events)

    def without(self, is_held: np.ndarray) -> Self:
        events = self.events
        if events is not None:
            held = Events.of(self.units).pairs()[is_held]
            events = events.where(~np.isin(events.pairs(), held))
        return replace(self, units=where(self.units, ~is_held), events=events)

    def held_out(self, is_target: np.ndarray) -> tuple[Split, Self]:
        """The split that tests these units, for the users who have others, and what is left."""
        training = self.without(is_target)
        hits = of_users(where(self.units, is_target), per_row(training.units) > 0)
        return Split(training.units, hits, events=training.events), training


@dataclass(frozen=True)
class EventHistory:
    """Single events. A unit is each preference or, unless `has_repeats`, each pair's first.

    By time, a user's events come in steps. A step is a basket, or else one event.
    """

    events: Events
    shape: tuple[int, int]
    by_time: bool
    has_repeats: bool
    include_seen: bool
    has_context: bool
    is_marked_freely: bool = False  # by a user's protocol, which sees only the units

    @property
    def has_baskets(self) -> bool:
        events = self.events
        has_any = events.basket is not None or (events.ties_are_baskets and events.time is not None)
        return has_any and self.by_time and not self.is_marked_freely

    @cached_property
    def steps(self) -> np.ndarray:
        """Each event's. A line that takes something back after its order is a step of its own."""
        events, alone = self.events, np.arange(len(self.events))
        if not self.has_baskets:
            return alone
        baskets = events.time if events.basket is None else events.basket
        assert baskets is not None and events.clock is not None
        basket, is_like = numbered(events.user, baskets), events.could_be_like
        ends = highest(events.clock[is_like], basket[is_like], len(events))
        return np.where(events.clock <= ends[basket], basket, len(events) + alone)

    def ends(self, clock: np.ndarray) -> np.ndarray:
        """For each event, when its step is complete."""
        return highest(clock, self.steps)[self.steps]

    @cached_property
    def moments(self) -> np.ndarray:
        clock = self.events.clock if self.by_time else None
        return np.zeros(len(self.events)) if clock is None else self.ends(clock)

    @cached_property
    def positions(self) -> np.ndarray:
        """The event of each unit, by user, by item and then by age."""
        liked = np.flatnonzero(self.events.could_be_like)
        keys = self.events.basket, self.events.clock, self.moments, self.events.pairs()
        liked = liked[np.lexsort([key[liked] for key in keys if key is not None])]
        if self.has_repeats:
            return liked
        return liked[np.diff(self.events.pairs()[liked], prepend=-1) > 0]

    @cached_property
    def units(self) -> sparse.csr_array:
        user, item = self.events.user[self.positions], self.events.item[self.positions]
        starts = user.searchsorted(np.arange(self.shape[0] + 1))
        return sparse.csr_array((np.ones(len(item), np.float32), item, starts), self.shape)

    def matrix(self) -> sparse.csr_array:
        return self.events.likes(self.shape)

    def carried(self) -> Events | None:
        return self.events if self.has_context else None

    def last(self, sizes: np.ndarray, seed: int) -> np.ndarray:
        """Marks each user's latest steps that hold so many units, but never all of their steps."""
        steps, users = self.steps[self.positions], self.events.user[self.positions]
        lots = np.random.default_rng(seed).random(len(steps))
        if self.has_baskets:  # whose lines share a lot, whatever their items are
            lots = np.random.default_rng(seed).random(2 * len(self.events))[steps]
        oldest_first = np.lexsort((lots, self.moments[self.positions], users))
        is_late = np.arange(len(steps)) >= (self.units.indptr[1:] - sizes)[users]
        is_first = np.diff(users, prepend=-1) > 0
        latest = np.setdiff1d(steps[oldest_first][is_late], steps[oldest_first][is_first])
        return np.isin(steps, latest)

    def of_users(self, is_kept: np.ndarray) -> Self:
        return replace(self, events=self.events.where(is_kept[self.events.user]))

    def held_out(self, is_target: np.ndarray) -> tuple[Split, Self]:
        """The split that tests these units, for the users who have others, and what is left."""
        stays, targets = self._stays(is_target), self.events.where(self.positions[is_target])
        training = replace(self, events=self.events.where(stays))
        train, later = training.matrix(), self.events.where(~stays).likes(self.shape)
        wanted = Events(targets.user, targets.item).likes(self.shape)
        hits = of_users(later.multiply(wanted), per_row(train) > 0)
        facts = _ties(targets, training.events) if self.by_time else {}
        if not self.include_seen:
            new = apart_from(hits, train)
            if self.has_repeats:
                facts["repeats"] = hits.nnz - new.nnz
            hits = new
        seen, events = self.include_seen, training.carried()
        return Split(train, hits, include_seen=seen, events=events, facts=facts), training

    def _stays(self, is_target: np.ndarray) -> np.ndarray:
        """Marks the steps that have units and no target, and all else from before the targets."""
        user, moments = self.events.user, self.moments
        targets, others = self.positions[is_target], self.positions[~is_target]
        is_early = np.ones(len(user), bool)
        if self.by_time:
            is_early = moments < -highest(-moments[targets], user[targets], self.shape[0])[user]
        if self.is_marked_freely:  # its cut may lie anywhere after a user's last unmarked unit
            is_early &= moments <= highest(moments[others], user[others], self.shape[0])[user]
        is_kept = is_early | np.isin(self.steps, self.steps[others])
        return is_kept & ~np.isin(self.steps, self.steps[targets])


History = PairHistory | EventHistory


def history_of(data: Preferences, by_time: bool, include_seen: bool = False) -> History:
    if by_time or include_seen:
        return event_history_of(data, by_time, include_seen, has_repeats=include_seen)
    return pair_history_of(data)


def pair_history_of(data: Preferences) -> PairHistory:
    return PairHistory(data.likes, data.events.oldest_first() if data.has_context else None)


def event_history_of(
    data: Preferences, by_time: bool, include_seen: bool, has_repeats: bool
) -> EventHistory:
    if by_time and data.events.clock is None:
        raise InputError(
            f"A split by time needs times. {data.events.no_times} If the rows are oldest first, "
            "`ordered` does instead."
        )
    events = data.events.oldest_first()  # so that the order of the rows decides no lot
    shape = data.likes.shape
    return EventHistory(events, shape, by_time, has_repeats, include_seen, data.has_context)


def _ties(targets: Events, training: Events) -> dict[str, float]:
    """The share of targets that have the time of one of their user's training preferences."""
    training = training.where(training.could_be_like)
    if targets.time is None or training.time is None or not len(targets):
        return {}
    moment = numbered(np.r_[targets.user, training.user], np.r_[targets.time, training.time])
    return {"tied": float(np.isin(moment[: len(targets)], moment[len(targets) :]).mean())}
