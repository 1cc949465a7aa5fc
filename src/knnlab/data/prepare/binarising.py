"""From numbered ratings to preferences. A study and `knnlab.fit` both take this road."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from knnlab.data.datasets import NumberedRatings, PairRatings
from knnlab.data.events import Events
from knnlab.data.prepare import preferences
from knnlab.data.prepare.account import Account
from knnlab.data.prepared import Preferences
from knnlab.data.settings import RatingOptions, Reading


def binarised(
    ratings: NumberedRatings,
    options: RatingOptions,
    account: Account,
    dislike_up_to: float | None = None,
) -> Preferences:
    shape = len(ratings.users), len(ratings.items)
    account.say(ratings.summary())
    binariser = Binariser(ratings.train, options, shape, account, dislike_up_to)
    binariser.record(ratings.reading)
    likes, dislikes = binariser.matrices(ratings.train, account.dataset)
    prepared = Preferences(binariser.events(ratings.events, ratings.train), likes, dislikes)
    if ratings.test is not None:
        where = f"{account.dataset}'s test file"
        prepared.test_likes, prepared.test_dislikes = binariser.matrices(ratings.test, where)
        prepared.test_rated = ratings.test.all(shape)
    account.count("read", users=shape[0], items=shape[1], preferences=len(ratings.train.user))
    count("binarised", likes, account)
    return prepared


class Binariser:
    """The threshold that the training file's ratings decide, for it and the files beside it."""

    def __init__(
        self,
        train: PairRatings,
        options: RatingOptions,
        shape: tuple[int, int],
        account: Account,
        dislike_up_to: float | None,
    ) -> None:
        self._train, self._given, self._shape = train, options.threshold, shape
        self._account, self._dislike_up_to = account, dislike_up_to
        self._like_from = preferences.threshold(train, self._given, account.dataset)
        account.warnings += preferences.warnings(train, self._like_from)

    def record(self, reading: Reading | None) -> None:
        """Keep the threshold with the rest of what was settled."""
        if reading and np.isfinite(self._train.rating[0]) and reading.combine != "sum":
            reading = reading.model_copy(update={"like_from": self._like_from})
        self._account.reading = reading

    def matrices(self, part: PairRatings, where: str) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Preferences and dislikes."""
        like_from = self.threshold(part, where)
        both = preferences.binarise(part, self._shape, like_from, self._dislike_up_to, where)
        self._account.say(f"{where}: {preferences.summary(part, *both, like_from)}")
        return both

    def events(self, read: Events, part: PairRatings) -> Events:
        events = replace(read, like_from=self.threshold(part, self._account.dataset))
        if events.combine == "latest" and len(events) == len(part.user):
            events = replace(events, combine="max")  # which is the same, and quicker
        if events.time is not None and events.time.min() == events.time.max():
            why = "In the data, every row has the same time. Set `time_column` to another."
            events = replace(events, time=None, no_times=why)
        return events

    def threshold(self, part: PairRatings, where: str) -> float:
        """The training file's, unless that file has no ratings on the same scale."""
        if np.isinf(self._train.rating[0]) or part.rating.max() > self._train.rating.max():
            return preferences.threshold(part, self._given, where)
        return self._like_from


def count(step: str, likes: sparse.csr_array, account: Account) -> None:
    """The users and items that have a preference."""
    users, items = np.flatnonzero(np.diff(likes.indptr)), np.flatnonzero(np.bincount(likes.indices))
    account.count(step, users=len(users), items=len(items), preferences=likes.nnz)
