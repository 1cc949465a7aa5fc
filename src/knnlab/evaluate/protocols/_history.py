"""Users' preferences as something to carve targets from, and the events that go with the rest."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.evaluate.splits import Split, apart_from, per_row, where


@dataclass(frozen=True)
class History:
    """`likes` has an entry for each unit that can be held out: a whole pair, or one event.

    units: their times, places and baskets, where the protocol goes by time.
    events: all events, oldest first, if the split is to carry them.
    owners: for each of those, the entry that it is held out with, or -1.
    """

    likes: sparse.csr_array
    units: Events | None = None
    events: Events | None = None
    owners: np.ndarray | None = None
    by_event: bool = False
    include_seen: bool = False

    @classmethod
    def of(
        cls, data: Preferences, by_time: bool, include_seen: bool = False, by_event: bool = False
    ) -> Self:
        if by_time and data.events.clock is None:
            raise InputError(
                f"A split by time needs times. {data.events.no_times} If the rows are oldest "
                "first, `ordered` does instead."
            )
        events = data.events.settled()
        events = events.oldest_first() if data.has_context else events
        likes, owners = data.likes, None
        if by_event := by_event or include_seen:
            units = events.where(order := events.by_pair())
            starts = units.user.searchsorted(np.arange(likes.shape[0] + 1))
            likes = sparse.csr_array(
                (np.ones(len(units), np.float32), units.item, starts), likes.shape
            )
            owners = np.full(len(events), -1)
            owners[order] = np.arange(len(order))
        else:
            is_ordered = by_time and events.place is not None
            units = (
                events.first_likes() if is_ordered else replace(Events.of(likes), time=data.times)
            )
            if data.has_context:
                pairs = np.append(units.pairs(), -1)
                owners = pairs[:-1].searchsorted(events.pairs())
                owners[pairs[owners] != events.pairs()] = -1
        carried = events if data.has_context else None
        return cls(likes, units if by_time else None, carried, owners, by_event, include_seen)

    @property
    def times(self) -> np.ndarray | None:
        """What orders the entries of `likes`."""
        return None if self.units is None else self.units.clock

    def matrix(self) -> sparse.csr_array:
        """Ones, however often a pair occurs."""
        return Events.of(self.likes).likes(self.likes.shape) if self.by_event else self.likes

    def where(self, is_kept: np.ndarray) -> Self:
        """Only some entries, and their events.

        By time, what a user did from their first dropped entry on is the future. So only the
        events that make a kept entry stay from then: no later repeat, and no later low rating.
        """
        units = None if self.units is None else self.units.where(is_kept)
        kept = replace(self, likes=where(self.likes, is_kept), units=units)
        if self.events is None or self.owners is None:
            return kept
        stays = np.append(is_kept, True)[self.owners]
        if self.units is not None and self.times is not None:
            future = np.full(self.likes.shape[0], np.inf)
            np.minimum.at(future, self.units.user[~is_kept], self.times[~is_kept])
            made = np.append(self.times, -np.inf)[self.owners]
            stays &= (self.events.clock < future[self.events.user]) | (self.events.clock <= made)
        owners = np.append(np.cumsum(is_kept) - 1, -1)[self.owners[stays]]
        return replace(kept, events=self.events.where(stays), owners=owners)

    def of_users(self, is_kept: np.ndarray) -> Self:
        kept = self.where(np.repeat(is_kept, per_row(self.likes)))
        if kept.events is None or kept.owners is None:
            return kept
        stays = is_kept[kept.events.user]  # which rules out the others' low ratings too
        return replace(kept, events=kept.events.where(stays), owners=kept.owners[stays])

    def carved(self, is_target: np.ndarray) -> tuple[Split, Self]:
        """The split that tests these entries, for the users who have others."""
        training = self.where(~is_target)
        is_tested = is_target & np.repeat(per_row(training.likes) > 0, per_row(self.likes))
        train, facts = training.matrix(), self._ties(is_tested, ~is_target)
        hits = replace(self, likes=where(self.likes, is_tested)).matrix()
        if self.by_event and not self.include_seen:
            facts["repeats"] = hits.nnz - (hits := apart_from(hits, train)).nnz
        seen, events = self.include_seen, training.events
        return Split(train, hits, include_seen=seen, events=events, facts=facts), training

    def _ties(self, is_target: np.ndarray, is_training: np.ndarray) -> dict[str, float]:
        """The share of targets that have the time of one of their user's training entries."""
        if self.units is None or self.units.time is None or not is_target.any():
            return {}
        ticks, tick = np.unique(self.units.time, return_inverse=True)
        moments = self.units.user.astype(np.int64) * len(ticks) + tick  # one for each user and time
        return {"tied": float(np.isin(moments[is_target], moments[is_training]).mean())}
