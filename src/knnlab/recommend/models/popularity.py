"""pop, the baseline that is the same for everyone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender
from knnlab.recommend.matrices import as_preferences
from knnlab.recommend.ranks import Ranks, Rules, empty_ranks


@dataclass(config=PARAMETERS, eq=False)
class Popularity(Recommender):
    """s(u, i) = c(i), the number of users who prefer i."""

    def _fit(self, R: sparse.csr_array) -> None:
        self._counts = R.sum(axis=0)

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self._counts, (len(users), 1))

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return np.tile(self._counts, (histories.shape[0], 1))

    def _rank(
        self,
        known: sparse.csr_array,
        targets: sparse.csr_array,
        depth: int,
        are_new: bool,
        rules: Rules,
    ) -> Ranks:
        """One order serves all users. Each one's known items are taken out of it."""
        known, counts = as_preferences(known), self._counts.astype(np.int64)
        (users, items), (owners, owned) = targets.tocoo().coords, known.tocoo().coords
        span, listed = counts.max() + 1, np.flatnonzero(np.diff(known.indptr))
        rising, by_owner = np.sort(counts), np.sort(owners * span + counts[owned])

        def unknown_from(count: np.ndarray) -> np.ndarray:
            own = known.indptr[users + 1] - by_owner.searchsorted(users * span + count)
            return len(counts) - rising.searchsorted(count) - own

        ranks = empty_ranks(1, len(listed), targets.nnz, depth)
        is_known = known[users, items] > 0 if targets.nnz else False
        ranks.above[0] = unknown_from(np.where(is_known, 0, counts[items] + 1))
        ranks.tied[0] = np.where(is_known, 0, unknown_from(counts[items]) - ranks.above[0] - 1)
        if not depth:
            return ranks
        order = np.argsort(-counts, kind="stable")
        for top, user in zip(ranks.top[0], listed, strict=True):
            own = known.indices[known.indptr[user] : known.indptr[user + 1]]
            first = order[: depth + len(own)]
            best = first[~np.isin(first, own)][:depth]
            top[: len(best)] = best
        return ranks

    def _restore(self, state: Mapping[str, Any]) -> None:
        super()._restore(state)
        self._counts = self.R_.sum(axis=0)
