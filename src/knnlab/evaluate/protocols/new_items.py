"""Test items are absent from training, and are ranked among themselves."""

import numpy as np

from knnlab.data.events import Events
from knnlab.data.prepared import Preferences
from knnlab.evaluate.protocols.base import DataFacts, RatingsProtocol, Share, counted, percent
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Nested, Split, cold_users, of_users, per_row, share_of


class NewItems(RatingsProtocol):
    needs = "a user with preferences both among the hidden items and among the others"

    item_share: Share = 0.2

    def split(self, data: Preferences, number: int, seed: int) -> Nested:
        events = data.events.oldest_first() if data.has_context else Events.of(data.likes)
        outer, left, items = self._hide(data, events, np.arange(data.likes.shape[1]), seed)
        seeds = [derived(seed, n) for n in range(self.inner_repeats)]
        return Nested(outer, [self._hide(data, left, items, own)[0] for own in seeds])

    def _hide(
        self, data: Preferences, events: Events, items: np.ndarray, seed: int
    ) -> tuple[Split, Events, np.ndarray]:
        """The split that hides a share of these items, and the events and items that are left."""
        shape, size = data.likes.shape, int(share_of(np.array(len(items)), self.item_share))
        is_new = np.isin(np.arange(shape[1]), np.random.default_rng(seed).permutation(items)[:size])
        left = events.where(~is_new[events.item])
        train, hidden = left.likes(shape), events.where(is_new[events.item]).likes(shape)
        split = Split(
            train,
            of_users(hidden, per_row(train) > 0),
            candidates=is_new,
            events=left if data.has_context else None,
            facts={"cold_users": cold_users(train, hidden), "new_items": size},
        )
        return split, left, items[~is_new[items]]

    def describe(self) -> str:
        return (
            f"Every event of a random {percent(self.item_share)} of the items is hidden "
            f"({counted(self.repeats, 'split')}), and only those items are ranked, for the users "
            "who have other preferences."
        )

    def describe_choice(self, data: DataFacts | None) -> str:
        splits = counted(self.inner_repeats, "inner split")
        return f"For validation, the same share of the other items is hidden too ({splits})."
