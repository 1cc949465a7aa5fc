"""Testing on ratings of items drawn at random: the KUNN paper's Section 5.2."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.data.settings import Dataset
from knnlab.evaluate.protocols._history import pair_history_of
from knnlab.evaluate.protocols.base import DataFacts, RatingsProtocol, Repeats, counted
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import (
    Nested,
    Split,
    apart_from,
    of_users,
    one_of_each,
    per_row,
    where,
)


class RandomSelected(RatingsProtocol):
    default_measures = ("auc_amau",)
    needs = (
        "users with a preference and a dislike in the test file, and with two preferences and a "
        "dislike in the training file"
    )

    repeats: Repeats = 1  # the files decide

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        hits, dislikes, rated = data.test_likes, data.test_dislikes, data.test_rated
        if hits is None or dislikes is None or rated is None:
            raise InputError("The protocol `random_selected` needs a `test` file.")
        # A pair can be rated in both files. Whatever its test rating, it stays out of the choice:
        # leaving out only the test dislikes would itself let those ratings steer.
        R, untested = data.likes, apart_from(data.dislikes, rated)
        history = pair_history_of(data)
        outer = among_rated(R, hits, dislikes, history.events)
        others = apart_from(rated, R + outer.targets)
        neutral = of_users(others, per_row(outer.hits) > 0)
        facts: dict[str, float] = {"overlap": rated.multiply(R + data.dislikes).nnz}
        inner = []
        for n in range(self.inner_repeats):
            is_target = one_of_each(R, derived(seed, n))
            training = history.without(is_target)
            events = training.events  # less the dislikes, which are targets here
            if events is not None:
                events = events.where(~np.isin(events.pairs(), Events.of(data.dislikes).pairs()))
            inner.append(among_rated(training.units, where(R, is_target), untested, events))
        return Nested(replace(outer, neutral=neutral, facts=facts), inner)

    def warnings(self) -> list[str]:
        if self.repeats == 1:
            return []
        return [f"`repeats` is {self.repeats}, but the files give one split. `seeds` repeats fits."]

    def count(self, data: Dataset) -> int:
        return 1

    def refuses(self, data: Dataset) -> str | None:
        if getattr(data, "has_random_test", False):
            return None
        return "the protocol `random_selected` needs ratings of random items, as `path` and `test`"

    def refuses_measure(self, name: str) -> str | None:
        if name != "auc_aman":
            return None
        return "`random_selected` compares rated items with each other: use auc_amau, not auc_aman"

    def describe(self) -> str:
        return (
            "Models are trained on the ratings that users chose to give, and tested on their "
            "ratings of randomly selected items, less their training preferences. A target is "
            "ranked among those items alone."
        )

    def describe_choice(self, data: DataFacts | None) -> str:
        return (
            "For validation, one held-out preference of each user is ranked against that user's "
            "training dislikes, less the items that the user rated in the test data "
            f"({counted(self.inner_repeats, 'inner split')})."
        )


def among_rated(
    train: sparse.csr_array,
    hits: sparse.csr_array,
    dislikes: sparse.csr_array,
    events: Events | None = None,
) -> Split:
    """Drop test ratings of training preferences, then the users who lack a hit or a dislike."""
    hits, dislikes = apart_from(hits, train), apart_from(dislikes, train)
    is_tested = (per_row(hits) > 0) & (per_row(dislikes) > 0)
    return Split(train, of_users(hits, is_tested), of_users(dislikes, is_tested), events=events)
