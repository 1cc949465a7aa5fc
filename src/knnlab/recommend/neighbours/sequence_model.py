"""What the models of order share: s(u, i) = Σ_a v(a) · w(h_a, i), for u's a-th latest item h_a."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field
from scipy import sparse

from knnlab.recommend.context import Context
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Scorer, item_products
from knnlab.recommend.timeline import Timeline

Window = Annotated[int, Field(ge=1, le=1000)]  # a count of steps; memory grows with it


class SequenceModel(NeighbourModel):
    """A subclass gives v and w. Each term of the sum is the share of one of the user's items."""

    needs: ClassVar = frozenset({"order"})

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Learn from `context.events`, which are R's, by user and then oldest first."""
        self._context = context
        return super().fit(R)

    @abstractmethod
    def _recency(self, timeline: Timeline) -> np.ndarray:
        """v, for each step."""

    @abstractmethod
    def _transitions(self, timeline: Timeline, context: Context) -> sparse.csr_array:
        """w, with a row for each source j."""

    def _votes(self, timeline: Timeline) -> sparse.csr_array:
        return timeline.votes(self._recency(timeline))

    def _fit(self, R: sparse.csr_array) -> None:
        context = vars(self).pop("_context")
        timeline = Timeline.of(context, R.shape, self)
        products = item_products(R, [self._transitions(timeline, context)])
        self._adopt(products._replace(P=self._votes(timeline)))

    def _scorer_of(self, histories: sparse.csr_array, context: Context | None = None) -> Scorer:
        votes = self._votes(Timeline.of(context, histories.shape, self))
        nobody = rows_of(sparse.csr_array(histories.shape))
        return self._scorer._replace(A=nobody, P=rows_of(votes), known=rows_of(histories))
