"""The easy way to write a protocol: say which events are targets, and knnlab does the rest."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from knnlab.core.errors import InputError
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols.base import History, RatingsProtocol, Repeats, as_mask, counted
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Split, cold_users, of_users, per_row, where


class EventProtocol(RatingsProtocol):
    """A subclass's docstring is its sentence in the methods, and its fields are its settings."""

    needs = "`is_target` to leave a user both training data and a target, in the inner split too"

    repeats: Repeats = 1

    @abstractmethod
    def is_target(self, events: pd.DataFrame, rng: np.random.Generator) -> pd.Series | np.ndarray:
        """Marks the rows to hold out. It is applied again to the others for each inner split.

        `events` has the columns user, item and, if the data has times, time in Unix seconds. Its
        rows go by user and then oldest first.
        """

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        outer, training = self._carve(History(data.likes, data.times), seed)
        inner = [self._carve(training, derived(seed, n))[0] for n in range(self.inner_repeats)]
        return Nested(outer, inner, {"cold_users": cold_users(training.likes, data.likes)})

    def _carve(self, history: History, seed: int) -> tuple[Split, History]:
        R, rng = history.likes, np.random.default_rng(seed)
        users = np.repeat(np.arange(R.shape[0]), per_row(R))
        times = {} if history.times is None else {"time": history.times}
        order = np.lexsort((rng.random(R.nnz), *times.values(), users))
        columns = {"user": users, "item": R.indices} | times
        events = pd.DataFrame({name: values[order] for name, values in columns.items()})
        marks = self.is_target(given := events.copy(), rng)
        if not given.reindex(columns=events.columns).equals(events):
            raise InputError("is_target must not sort or change `events` in place.")
        if isinstance(marks, pd.Series):
            marks = marks.sort_index()
        is_target = np.empty(R.nnz, bool)
        is_target[order] = as_mask(marks, R.nnz, "is_target")
        training = history.where(~is_target)
        targets = of_users(where(R, is_target), per_row(training.likes) > 0)
        return Split(training.likes, targets), training

    def describe(self) -> str:
        return (
            f"{super().describe()} Events with equal times, or with none, are in a seeded random "
            f"order, and users without training data are left out "
            f"({counted(self.repeats, 'split')}). Parameters are chosen on "
            f"{counted(self.inner_repeats, 'inner split')}, made from the training data alike."
        )
