"""Where one recommender put a split's targets, and expectations over a random order of ties."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knnlab.evaluate.grids import Point
from knnlab.evaluate.splits import Split


class Hits(NamedTuple):
    """The hits, by user and then by rank. Each takes a rank from above + 1 to above + 1 + tied."""

    user: np.ndarray  # its place in `split.users`
    above: np.ndarray
    tied: np.ndarray
    earlier: np.ndarray  # the user's hits that score higher
    together: np.ndarray  # the user's hits that score the same, itself included


@dataclass(frozen=True)
class Ranking:
    """`above` and `tied` follow `split.targets`. `top` has a row for each of `split.listed`."""

    split: Split
    above: np.ndarray
    tied: np.ndarray
    top: np.ndarray | None = None
    seconds: float = 0.0  # of fitting
    chosen: Point = field(default_factory=dict)  # what the model learnt from `validate`
    curve: tuple[float, ...] = ()  # what `validate` told it

    @cached_property
    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """`above` and `tied`. Where items were rated at random, only those are rivals."""
        if self.split.dislikes is None:
            return self.above, self.tied
        first = self.split.owners * self.split.train.shape[1]
        keys = first + self.above
        ordered = np.sort(keys)
        ahead = ordered.searchsorted(keys)
        return ahead - ordered.searchsorted(first), ordered.searchsorted(keys, "right") - ahead - 1

    @cached_property
    def hits(self) -> Hits:
        split, (above, tied) = self.split, self.places
        keys = split.owners * split.train.shape[1] + above
        order = np.flatnonzero(split.is_hit)
        order = order[np.argsort(keys[order], kind="stable")]
        user = split.owners[order]
        (user_start, _), (tie_start, together) = _runs(user), _runs(keys[order])
        return Hits(user, above[order], tied[order], tie_start - user_start, together)

    def positions(self, k: int) -> np.ndarray:
        """The ranks 1 to k, as far as there are items."""
        return np.arange(1, min(k, self.split.train.shape[1]) + 1)

    def per_user(self, values: np.ndarray) -> np.ndarray:
        """Each test user's sum of a value for each hit."""
        return np.bincount(self.hits.user, values, len(self.split.users))

    def gains(self, gain: np.ndarray) -> np.ndarray:
        """For each hit, the mean of gain[r − 1] over the ranks r open to it; 0 past the last."""
        above, tied, total = self.hits.above, self.hits.tied, np.append(0, np.cumsum(gain))
        first, last = (np.minimum(r, len(gain)) for r in (above, above + tied + 1))
        return (total[last] - total[first]) / (tied + 1)

    def in_top(self, k: int) -> np.ndarray:
        """For each hit, the chance that it is in the top k."""
        return self.gains(np.ones(len(self.positions(k))))

    def gain_of_first(self, gain: np.ndarray) -> np.ndarray:
        """For each user, the expected gain[r − 1] at the rank r of the first hit.

        Of m hits among g tied items, a given one comes first, at place j from 0, with chance
        C(g − 1 − j, m − 1) / (g · C(g − 1, m − 1)), which is 1 / g for a lone hit.
        """
        hits = self.hits
        expected = np.where((hits.earlier == 0) & (hits.together == 1), self.gains(gain), 0)
        shared = np.flatnonzero((hits.earlier == 0) & (hits.together > 1))
        chance = 1 / (hits.tied[shared] + 1)
        for place in range(len(gain)):
            is_open = (hits.above[shared] + place < len(gain)) & (chance > 0)
            shared, chance = shared[is_open], chance[is_open]
            if not len(shared):
                break
            expected[shared] += chance * gain[hits.above[shared] + place]
            later = hits.tied[shared] - place
            chance = chance * (later - hits.together[shared] + 1) / later
        return self.per_user(expected)

    def lists(self, k: int) -> np.ndarray:
        """The top k of each of `split.listed`, padded with -1."""
        if self.top is None or self.top.shape[1] < len(self.positions(k)):
            raise ValueError(f"The top {k} were not kept.")
        return self.top[:, :k]

    def test_lists(self, k: int) -> np.ndarray:
        """The same for each of `split.users`. One without a history has an empty list."""
        lists, split = self.lists(k), self.split
        own = np.full((len(split.users), lists.shape[1]), -1)
        own[np.isin(split.users, split.listed)] = lists[np.isin(split.listed, split.users)]
        return own

    def exposure(self, k: int) -> np.ndarray:
        """For each item, the number of top lists that hold it."""
        lists = self.lists(k)
        return np.bincount(lists[lists >= 0], minlength=self.split.train.shape[1])

    def arrays(self) -> dict[str, np.ndarray]:
        ranks = {"above": self.above, "tied": self.tied}
        return ranks if self.top is None else ranks | {"top": self.top}


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each value, where its run of equal values starts, and how long that is."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    lengths = np.diff(starts, append=len(ordered))
    return np.repeat(starts, lengths), np.repeat(lengths, lengths)
