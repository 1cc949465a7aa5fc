"""What the user-based and item-based models share: one list of neighbours per row."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, Self

from scipy import sparse

from knnlab.recommend.neighbours.family import Size, bounded
from knnlab.recommend.neighbours.model import NeighbourModel
from knnlab.recommend.neighbours.scorer import Mix, Products
from knnlab.recommend.neighbours.search import power
from knnlab.recommend.neighbours.similarity import Lists, Similarity
from knnlab.recommend.ranks import RankingRequest, Ranks, Shared, grouped

# Who keeps the list: the user or item that passes a score on, or the one that receives it.
Direction = Literal["source", "target"]


class PlainKNN(Similarity, NeighbourModel):
    if TYPE_CHECKING:  # each model declares these, with its own defaults
        k: Size
        normalize: bool
        weighted: bool
        direction: Direction

    @abstractmethod
    def _lists(self, R: sparse.csr_array, k: Size) -> Lists:
        """The neighbours of each user, or of each item."""

    @abstractmethod
    def _arrange(self, R: sparse.csr_array, layers: list[sparse.csr_array]) -> Products:
        """The products, from matrices that have a row per list."""

    def _totals_move_ranks(self) -> bool:
        return self.normalize

    def _size(self, k: Size, n: int) -> int:
        return bounded(k, n + 1 if self.include_self else n)

    def _layers(
        self, lists: Lists, sizes: Sequence[Size], normalize: bool
    ) -> list[sparse.csr_array]:
        """Given rising k's, each layer holds the next ranks. Totals are those of all layers."""
        ks = [self._size(k, len(lists.own)) for k in sizes]
        if not self.weighted:
            lists = lists.unweighted()
        if normalize:
            lists = lists.scaled(power(lists.totals(ks[-1]), -1))
        return [lists.band(skip, k) for skip, k in pairwise([0, *ks])]

    def _fit(self, R: sparse.csr_array) -> None:
        self._adopt(
            self._arrange(R, self._layers(self._lists(R, self.k), [self.k], self.normalize))
        )

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        R = request.R
        ks = [bounded(model.k, max(R.shape) + 1) for model in models]
        for indices in grouped(model._search_key() for model in models):
            started = time.process_time()
            lists = models[indices[0]]._lists(R, max(ks[index] for index in indices))
            searching = time.process_time() - started
            for group in grouped(models[index]._layer_key() for index in indices):
                group = [indices[at] for at in group]
                ranks = models[group[0]]._rank_sizes(lists, [ks[i] for i in group], request)
                ranks.seconds[:] += searching
                yield group, ranks
            del lists  # before the next are found

    def _layer_key(self) -> object:
        """Equal for models whose scores add up from one k to the next."""
        return self.direction, self.weighted, self.k if self._totals_move_ranks() else None

    def _rank_sizes(self, lists: Lists, ks: list[int], request: RankingRequest) -> Ranks:
        started, sizes = time.process_time(), sorted(set(ks))
        layers = self._layers(lists, sizes, self._totals_move_ranks())
        scorer = self._arrange(request.R, layers).scorer(cumulative=True)
        del layers
        mixes = [
            Mix(min(at, scorer.user_layers - 1), min(at, scorer.item_layers - 1))
            for at in map(sizes.index, ks)
        ]
        return scorer.ranks(mixes, request.targets, request.depth, time.process_time() - started)
