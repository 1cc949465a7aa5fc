"""What the models of order share: s(u, i) = Σ_a v(a) · w(h_a, i), for u's a-th latest item h_a."""

from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from knnlab.recommend.context import Context
from knnlab.recommend.neighbours.scorer import item_products
from knnlab.recommend.neighbours.voting_model import VotingModel
from knnlab.recommend.timeline import Timeline

Window = Annotated[int, Field(ge=1, le=1000)]  # a count of steps; memory grows with it


class SequenceModel(VotingModel):
    """A subclass gives v and w. Each term of the sum is the share of one of the user's items."""

    needs: ClassVar = frozenset({"order"})

    @abstractmethod
    def _recency(self, timeline: Timeline) -> np.ndarray:
        """v, for each step."""

    @abstractmethod
    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        """w, with a row for each source j."""

    def _votes(self, timeline: Timeline) -> sparse.csr_array:
        return timeline.votes(self._recency(timeline))

    def _learn(self, R: sparse.csr_array, context: Context | None) -> None:
        timeline = Timeline.of(context, R.shape, self)
        assert context
        products = item_products(R, [self._transitions(timeline, context)])
        self._adopt(products._replace(P=self._votes(timeline)))

    def _votes_of(self, histories: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        return self._votes(Timeline.of(context, histories.shape, self))
