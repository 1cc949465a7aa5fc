"""The easy way to write a protocol: say which events are targets, and knnlab does the rest."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
import pandas as pd

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols._history import EventHistory, event_history_of
from knnlab.evaluate.protocols.base import HeldOutEvents, Repeats, as_mask, counted
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Split, cold_users


class EventProtocol(HeldOutEvents):
    """A protocol for recommenders, which marks the events to hold out.

    A subclass's docstring is its sentence in the methods, and its fields are its settings.

    Parameters
    ----------
    kind
        Its name in the config, as `file.py:Class`.
    repeats
        How many outer splits there are.
    inner_repeats
        How many inner splits each has.
    include_seen
        Whether a user's own items are ranked too, so that a repeat can be a target.
    cold_targets
        With "drop", targets whose item has no preference in training are left out.
    """

    needs = "`is_target` to leave a user both training data and a target, in the inner split too"

    repeats: Repeats = 1

    @abstractmethod
    def is_target(self, events: pd.DataFrame, rng: np.random.Generator) -> pd.Series | np.ndarray:
        """Marks the rows to hold out. It is applied again to the others for each inner split.

        `events` has a row for each preference, repeats included, by user and then oldest first. Its
        columns are user, item and, where the data has them, time in Unix seconds and basket.
        """

    def cut(self, data: Preferences, number: int, seed: int) -> Nested:
        by_time = data.events.clock is not None
        history = event_history_of(data, by_time, self.include_seen, has_repeats=True)
        outer, training = self._hold_out(replace(history, is_marked_freely=True), seed)
        outer.facts["cold_users"] = cold_users(outer.train, data.likes)
        inner = [self._hold_out(training, derived(seed, n))[0] for n in range(self.inner_repeats)]
        return Nested(outer, inner)

    def _hold_out(self, history: EventHistory, seed: int) -> tuple[Split, EventHistory]:
        units, rng = history.events.where(history.positions), np.random.default_rng(seed)
        keys = rng.random(len(units)), units.clock, units.user
        order = np.lexsort([key for key in keys if key is not None])
        columns = {"user": units.user.astype(int), "item": units.item}
        columns |= {n: v for n in ("time", "basket") if (v := getattr(units, n)) is not None}
        events = pd.DataFrame({name: values[order] for name, values in columns.items()})
        marks = self.is_target(given := events.copy(), rng)
        if not given.reindex(columns=events.columns).equals(events):
            raise InputError("is_target must not sort or change `events` in place.")
        if isinstance(marks, pd.Series):
            marks = marks.sort_index()
        is_target = np.empty(len(units), bool)
        is_target[order] = as_mask(marks, len(units), "is_target")
        return history.held_out(is_target)

    def describe(self) -> str:
        return (
            f"{super().describe()} Events that nothing else orders are in a seeded random "
            f"order, and users without training data are left out "
            f"({counted(self.repeats, 'split')})."
        )
