"""Models of the form s = P B, in which P holds the votes that a user's own events cast."""

from abc import abstractmethod
from typing import Any, Self

from scipy import sparse

from knnlab.recommend.context import Context
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Scorer


class VotingModel(NeighbourModel):
    """No other user takes part in a score, so someone new needs only a row of P."""

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Learn from R and `context.events`, which are R's, by user and then oldest first."""
        self._context = context
        return super().fit(R)

    @abstractmethod
    def _learn(self, R: sparse.csr_array, context: Context | None) -> None: ...

    @abstractmethod
    def _votes_of(self, histories: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        """These users' rows of P."""

    def _fit(self, R: sparse.csr_array) -> None:
        self._learn(R, vars(self).pop("_context"))

    def _scorer_of(self, histories: sparse.csr_array, context: Context | None = None) -> Scorer:
        nobody, votes = sparse.csr_array(histories.shape), self._votes_of(histories, context)
        return self._scorer._replace(A=rows_of(nobody), P=rows_of(votes), known=rows_of(histories))
