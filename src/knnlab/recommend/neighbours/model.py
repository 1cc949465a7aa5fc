"""What the neighbour models share: sparse scoring, and the explanations of Section 6."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.recommend.base import Recommender, Shapes
from knnlab.recommend.context import Context
from knnlab.recommend.kernels.rows import rows_of
from knnlab.recommend.matrices import as_preferences, positions, shaped_like
from knnlab.recommend.neighbours.scorer import Mix, Products, Scorer
from knnlab.recommend.ranks import BLOCK_CELLS, Ranks, Rules

POPULARITY = "(popularity)"  # in an explanation, the part of a score that no item accounts for
Links = tuple[sparse.csr_array, sparse.csr_array]


class NeighbourModel(Recommender):
    """A recommender whose scores are the two sparse products of `scorer`."""

    def explain(self, user: int, item: int) -> dict[int, float]:
        """The user's own preferences with their shares of s(user, item), largest first.

        A neighbour's term is divided among the preferences shared with that neighbour,
        so no other user appears. Preferences without a share are left out.
        """
        self._refuse_stale("explain", "scores")
        [row] = self._rows([user])
        return self._explain(self._scorer, int(row), self._item(item))

    def scores_new(self, histories: Any, context: Context | None = None) -> np.ndarray:
        """Scores for users who are not in R. A model of order reads their events in `context`."""
        self._refuse_stale("scores_new", "fit", "scores")
        histories = self._histories(histories)
        return self._scorer_of(histories, context).scores(np.arange(histories.shape[0]))

    def explain_new(
        self, history: Any, item: int, context: Context | None = None
    ) -> dict[int, float]:
        """`explain` for someone who is not in R, whose preferences are the one row of `history`."""
        self._refuse_stale("explain_new", "fit", "scores", "scores_new", "explain")
        history = self._histories(history)
        if history.shape[0] != 1:
            raise InputError(f"Explain one history at a time, not {history.shape[0]:,}.")
        return self._explain(self._scorer_of(history, context), 0, self._item(item))

    def ceilings(self, users: int, items: int) -> dict[str, int]:
        return {"k_users": users - 1, "k_items": items - 1}

    def _adopt(self, products: Products, overlap_weight: np.ndarray | None = None) -> None:
        """Score with `products`. By default a neighbour's term is divided evenly."""
        [self._A], _, self._item_weight, self._P, [self._B] = products
        self._scorer = products.scorer()
        even = np.ones(products.R.shape[1])
        self._overlap_weight = even if overlap_weight is None else overlap_weight
        vars(self).pop("_transposed", None)

    def _links(self, histories: sparse.csr_array) -> Links:
        """New users' rows of A and P. The default is right wherever s = R B."""
        return sparse.csr_array((histories.shape[0], self.R_.shape[0])), histories

    def _n_links(self) -> int:
        """The number of P's columns: one per item, or one that stands for all."""
        return self.R_.shape[1]

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return self.R_.T.tocsr()

    def _scorer_of(self, histories: sparse.csr_array, context: Context | None = None) -> Scorer:
        """The scorer of new users."""
        n, step = histories.shape[0], max(1, BLOCK_CELLS // self.R_.shape[0])
        if n <= step:
            A, P = self._links(histories)
        else:
            blocks = [self._links(histories[first : first + step]) for first in range(0, n, step)]
            A, P = map(sparse.vstack, zip(*blocks, strict=True))
        return self._scorer._replace(A=rows_of(A), P=rows_of(P), known=rows_of(histories))

    def _scorer_hiding(self, known: sparse.csr_array) -> Scorer:
        self._require_fit()
        if known is self.R_:
            return self._scorer
        return self._scorer._replace(known=rows_of(as_preferences(shaped_like(self.R_, known))))

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._scorer.scores(users)

    def _explain(self, scorer: Scorer, row: int, item: int) -> dict[int, float]:
        """Shares get the precision of scores, so that equal ones tie, and go by position."""
        shares = self._shares(scorer, row, item)
        items, values = np.array(list(shares), int), np.array(list(shares.values()), np.float32)
        order = np.lexsort((items, -values))
        return dict(zip(items[order].tolist(), values[order].tolist(), strict=True))

    def _shares(self, scorer: Scorer, row: int, item: int) -> dict[int, float]:
        return scorer.shares(row, item, self._overlap_weight)

    def _similarities(self, item: int) -> np.ndarray:
        """What a preference for the item passes on to each other item."""
        return self._B[[item]].toarray()[0]

    def _top(
        self, known: sparse.csr_array, users: np.ndarray, n: int
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._scorer_hiding(known).top(positions(users, known.shape[0], "user"), n)

    def _rank(
        self,
        known: sparse.csr_array,
        targets: sparse.csr_array,
        depth: int,
        are_new: bool,
        rules: Rules,
    ) -> Ranks:
        if not are_new:
            return self._scorer_hiding(known).ranks([Mix(0, 0)], targets, depth)
        # Rows without a history or a target add nothing to the result, but would be searched.
        rows = np.union1d(np.flatnonzero(np.diff(known.indptr) + np.diff(targets.indptr)), [0])
        context = rules.context_of(rows) if rules.context_of else None
        scorer = self._scorer_of(self._histories(known[rows]), context)
        return scorer.ranks([Mix(0, 0)], targets[rows], depth)

    def _saved(self) -> Shapes:
        (users, items), links = self.R_.shape, self._n_links()
        matrices: Shapes = {"A": (users, users), "P": (users, links), "B": (links, items)}
        return matrices | {"item_weight": (items,), "overlap_weight": (items,)}

    def _restore(self, state: Mapping[str, Any]) -> None:
        super()._restore(state)
        products = Products([self._A], self.R_, self._item_weight, self._P, [self._B])
        self._adopt(products, self._overlap_weight)
