"""Factor models that train in epochs. One run serves all points that differ only in its length."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from knnlab.recommend.base import Recommender, Shapes
from knnlab.recommend.ranks import RankingRequest, Shared, grouped, rank_targets

INITIAL_DEVIATION = 0.1  # MyMediaLite's, which the paper used
SMALLEST_RIDGE = 1e-9  # keeps a new user's equations solvable without regularisation


def initial_factors(
    R: sparse.csr_array, factors: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Random factors for the users, then for the items."""
    return [rng.normal(0, INITIAL_DEVIATION, (n, factors)).astype(np.float32) for n in R.shape]


class IterativeModel(Recommender):
    """s(u, i) = w_u · h_i + b_i."""

    exact: ClassVar[bool] = False
    factors: int
    epochs: int
    _W: np.ndarray
    _H: np.ndarray
    _bias: np.ndarray

    @abstractmethod
    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        """Train from scratch, and pause when the number of epochs reaches each stop."""

    @abstractmethod
    def _fold_in(self, histories: sparse.csr_array) -> np.ndarray:
        """New users' factors, with the items' left as they are."""

    def _fit(self, R: sparse.csr_array) -> None:
        next(self._train(R, [self.epochs]))

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._scores_of(self._W[users])

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return self._scores_of(self._fold_in(histories))

    def _scores_of(self, factors: np.ndarray) -> np.ndarray:
        scores = factors @ self._H.T
        if self._bias.any():
            scores += self._bias
        return scores

    def _similarities(self, item: int) -> np.ndarray:
        """The cosine of the factors. Those of an item that nobody prefers mean nothing."""
        lengths = np.linalg.norm(self._H, axis=1) * (self.R_.sum(axis=0) > 0)
        scale = lengths * lengths[item]
        return np.divide(self._H @ self._H[item], scale, out=np.zeros(len(scale)), where=scale > 0)

    def _saved(self) -> Shapes:
        users, items = self.R_.shape
        return {"W": (users, self.factors), "H": (items, self.factors), "bias": (items,)}

    @classmethod
    def _rank_shared(cls, models: Sequence[Self], request: RankingRequest) -> Shared:
        R, targets, depth = request
        for run in grouped(vars(model) | {"epochs": 0} for model in models):
            run.sort(key=lambda index: models[index].epochs)
            model, seconds = models[run[0]], 0.0
            model.R_ = R
            pauses = model._train(R, [models[index].epochs for index in run])
            for index in run:
                started = time.process_time()
                next(pauses)
                seconds += time.process_time() - started
                ranks = rank_targets(model, R, targets, depth)
                yield [index], ranks._replace(seconds=np.array([seconds]))
