"""What the adaptive models share: hide a part of the data, learn from it, and weigh every link.

Equations A1 to A4 are in `loss`.
"""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from knnlab.recommend.base import Shapes
from knnlab.recommend.context import Context
from knnlab.recommend.models.adaptive.examples import Lesson, batches_of
from knnlab.recommend.models.adaptive.facts import LinkSet
from knnlab.recommend.models.adaptive.training import Trained, train
from knnlab.recommend.neighbours.model import POPULARITY
from knnlab.recommend.neighbours.scorer import Scorer, item_products
from knnlab.recommend.neighbours.voting_model import VotingModel
from knnlab.recommend.remarks import remark

FEWEST_USERS = 50  # with a hidden item among their candidates


class AdaptiveModel(VotingModel):
    """A2 as s = P B. B has a block of rows for each decay, and a last row for popularity."""

    exact: ClassVar[bool] = False
    first_decays: ClassVar[tuple[float, ...]]
    epochs: int
    without: str
    seed: int

    def popularity_term(self, preferences: int, item: int) -> float:
        """What popularity adds to the item's score, for a user with so many preferences."""
        self._require_fit()
        return float(self._activity(np.array([preferences]))[0] * self._popularity[item])

    @abstractmethod
    def _ages(self, R: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        """An entry for each of a user's items, at each of the ages at which it votes."""

    @abstractmethod
    def _hide(
        self, R: sparse.csr_array, context: Context | None, rng: np.random.Generator
    ) -> tuple[sparse.csr_array, Context | None, sparse.csr_array]:
        """What is left of R and of its context, and what is hidden."""

    @abstractmethod
    def _links_in(self, R: sparse.csr_array, context: Context | None) -> LinkSet: ...

    def _learn(self, R: sparse.csr_array, context: Context | None) -> None:
        trained = self._train(R, context)
        links = self._links_in(R, context)._replace(without=self.without)
        W, c = links.formula, np.bincount(R.indices, minlength=R.shape[1])
        if trained:
            weights, self._decays = trained.weights(links), trained.learnt.decays
            log_beta, log_p, q = trained.learnt.popularity
            popularity = np.exp(log_beta) * (c / c.max()) ** np.exp(log_p)
        else:
            self._decays = np.array(self.first_decays, np.float32)
            weights = np.tile(W.data / len(self._decays), (len(self._decays), 1))
            popularity, q = np.zeros(len(c)), 0
        del links  # with the factors of its facts, before B is stacked
        self._popularity, self._q = popularity.astype(np.float32), np.array([q], float)
        heads = [sparse.csr_array((row, W.indices, W.indptr), W.shape) for row in weights]
        B = sparse.vstack([*heads, sparse.csr_array(self._popularity[None])], "csr", np.float32)
        self._adopt(item_products(R, [B])._replace(P=self._votes_of(R, context)))

    def _train(self, R: sparse.csr_array, context: Context | None) -> Trained | None:
        rng = np.random.default_rng(self.seed)
        known, earlier, hidden = self._hide(R, context, rng)
        links = self._links_in(known, earlier)._replace(without=self.without)
        ages = self._ages(known, earlier)
        votes = sum(_decayed(ages, decay) for decay in self.first_decays)
        batches = batches_of(Lesson(known, ages, hidden), votes, links.formula, rng)
        users = sum(len(batch.targets) for batch in batches if len(batch.link))
        if users >= FEWEST_USERS:
            return train(links, batches, self.first_decays, self.epochs, rng)
        remark(
            f"{type(self).__name__} keeps its starting formula. To learn its weights, it needs "
            f"{FEWEST_USERS} users whose hidden events it can predict, and this data has fewer."
        )
        return None

    def _votes_of(self, histories: sparse.csr_array, context: Context | None) -> sparse.csr_array:
        ages, activity = self._ages(histories, context), self._activity(np.diff(histories.indptr))
        votes = [_decayed(ages, decay) for decay in self._decays]
        return sparse.hstack([*votes, sparse.csr_array(activity[:, None])], "csr", np.float32)

    def _activity(self, preferences: np.ndarray) -> np.ndarray:
        """c(u)^q"""
        return (preferences.clip(1) ** self._q[0]).astype(np.float32)

    def _explain(self, scorer: Scorer, row: int, item: int) -> dict[Any, float]:
        """The shares of the user's items, largest first, and then the term for popularity."""
        shares: dict[Any, float] = super()._explain(scorer, row, item)
        preferences = int(scorer.known.start[row + 1] - scorer.known.start[row])
        if term := self.popularity_term(preferences, item):
            shares[POPULARITY] = term
        return shares

    def _shares(self, scorer: Scorer, row: int, item: int) -> dict[int, float]:
        n, terms = self.R_.shape[1], scorer.terms(row, item, self._overlap_weight)
        shares = terms[: self._n_links() - 1].reshape(-1, n).sum(axis=0)
        return {j: shares[j] for j in np.flatnonzero(shares).tolist()}

    def _similarities(self, item: int) -> np.ndarray:
        """The weights of the item's links, as they are for a user's latest item."""
        return self._B[item : self._n_links() - 1 : self.R_.shape[1]].sum(axis=0)

    def _n_links(self) -> int:
        return len(self.first_decays) * self.R_.shape[1] + 1

    def _saved(self) -> Shapes:
        own = {"decays": (len(self.first_decays),), "popularity": self.R_.shape[1:], "q": (1,)}
        return super()._saved() | own


def _decayed(ages: sparse.csr_array, decay: float) -> sparse.csr_array:
    """Σ a^−decay over the ages a of each of a user's items."""
    votes = sparse.csr_array((ages.data**-decay, ages.indices, ages.indptr), ages.shape, copy=True)
    votes.sum_duplicates()
    return votes
