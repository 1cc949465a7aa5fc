"""The baseline for buying again: a user's own most frequent items."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender, Shapes
from knnlab.recommend.context import Context
from knnlab.recommend.matrices import as_preferences


@dataclass(config=PARAMETERS, eq=False)
class OwnTop(Recommender):
    """s(u, i) = n(u, i) + c(i) / (max c + 1), where n counts u's events with i.

    Popularity thus only orders equal counts. Without `include_seen`, nothing else is left.
    """

    needs: ClassVar = frozenset[str]()  # the events alone

    def fit(self, R: Any, context: Context | None = None) -> Self:
        """Count the events of the context. Without one, each preference counts once."""
        super().fit(R)
        self._own = self._own_part(self.R_, context)
        return self

    def scores_new(self, histories: Any, context: Context | None = None) -> np.ndarray:
        self._refuse_stale("scores_new", "fit", "scores")
        return self._own_part(self._histories(histories), context).toarray() + self._popularity

    def explain(self, user: int, item: int) -> dict[int, float]:
        """An item of the user's own accounts for its whole score. No other owes them anything."""
        self._refuse_stale("explain", "scores")
        return self._shares(self._own[self._rows([user])], self._item(item))

    def explain_new(
        self, history: Any, item: int, context: Context | None = None
    ) -> dict[int, float]:
        self._refuse_stale("explain_new", "fit", "scores", "scores_new", "explain")
        return self._shares(self._own_part(self._histories(history), context), self._item(item))

    def _own_part(self, R: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        if context is None:
            return R
        events = context.events
        return sparse.csr_array((np.ones(len(events)), (events.user, events.item)), R.shape)

    def _shares(self, own: sparse.csr_array, item: int) -> dict[int, float]:
        return {item: float(own[0, item] + self._popularity[item])} if own[0, item] else {}

    def _fit(self, R: sparse.csr_array) -> None:
        counts = R.sum(axis=0, dtype=float)
        self._popularity = counts / (counts.max() + 1)

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._own[users].toarray() + self._popularity

    def _saved(self) -> Shapes:
        return {"own": self.R_.shape}

    def _restore(self, state: Mapping[str, Any]) -> None:
        self._fit(as_preferences(state["R"]))  # first, as a subclass may save its own popularity
        super()._restore(state)
