"""A user's own items by how often and how lately they were bought, beside the popular ones."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Shapes, WrittenSpace
from knnlab.recommend.context import Context
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.models.own_top import OwnTop
from knnlab.recommend.timeline import Timeline

PRIOR_EVENTS = 20  # at the overall rate of repeats, which each item's own rate starts from


@dataclass(config=PARAMETERS, eq=False, kw_only=True)
class BuyAgain(OwnTop):
    """s(u, i) = r(i)^loyalty · Σ a^−decay / n^damping + popularity · (p(i) / max p)^exponent.

    The sum is over u's events with i. Their ages a count baskets, of which u has n. r(i) is the
    share of i's events that are repeats, over the same share of all events. It is meant for
    `include_seen`.

    Parameters
    ----------
    decay
        How fast a purchase is forgotten.
    damping
        How much less one purchase says of a user who has many baskets.
    loyalty
        How much it counts that people buy the item again.
    popularity
        The weight of the most popular item.
    exponent
        How fast that weight falls for the less popular.
    trend
        p(i) = Σ a^−trend over everyone's events with i, so that later ones count more.
    """

    decay: float = Field(default=0.2, ge=0, le=10)
    damping: float = Field(default=0.7, ge=0, le=10)
    loyalty: float = Field(default=0.5, ge=0, le=10)
    popularity: float = Field(default=0.6, ge=0)
    exponent: float = Field(default=1.0, gt=0, le=10)
    trend: float = Field(default=1.0, ge=0, le=10)

    needs: ClassVar = frozenset({"order"})
    space: ClassVar[WrittenSpace] = {
        "decay": {"low": 0.0, "high": 1.0},
        "damping": {"low": 0.0, "high": 1.0},
        "loyalty": {"low": 0.0, "high": 1.5},
        "popularity": {"low": 0.1, "high": 3.0, "log": True},
        "exponent": {"low": 0.4, "high": 1.6},
        "trend": {"low": 0.0, "high": 3.0},
    }

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Learn from `context.events`, which are R's, by user and then oldest first."""
        R = as_preferences(R)
        timeline = Timeline.of(context, R.shape, self)
        c, p = timeline.counts, timeline.age**-self.trend @ timeline.items
        repeats = c - R.sum(axis=0)
        overall = repeats.sum() / max(c.sum(), 1)
        rate = np.ones(len(c))
        if overall:
            rate = (repeats / overall + PRIOR_EVENTS) / (c + PRIOR_EVENTS)
        self._loyalty = rate**self.loyalty
        super().fit(R, context)
        self._popularity = self.popularity * (p / (p.max() or 1)) ** self.exponent
        return self

    def _own_part(self, R: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        timeline = Timeline.of(context, R.shape, self)
        own = timeline.votes(timeline.age**-self.decay * timeline.lengths**-self.damping)
        own.data *= self._loyalty[own.indices]
        return own

    def _saved(self) -> Shapes:
        return super()._saved() | {"loyalty": self.R_.shape[1:], "popularity": self.R_.shape[1:]}
