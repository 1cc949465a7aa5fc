"""Models that train in epochs. One run serves every grid point that differs only in its length."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from knnlab.recommend.base import Recommender
from knnlab.recommend.ranks import Point, Ranks, grouped, in_grid_order, rank_targets

INITIAL_DEVIATION = 0.1  # MyMediaLite's, which the paper used


def initial_factors(
    R: sparse.csr_array, factors: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Random factors for the users, then for the items."""
    return [rng.normal(0, INITIAL_DEVIATION, (n, factors)).astype(np.float32) for n in R.shape]


class IterativeModel(Recommender):
    epochs: int

    @abstractmethod
    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        """Train from scratch, and pause when the number of epochs reaches each stop."""

    def _fit(self, R: sparse.csr_array) -> None:
        next(self._train(R, [self.epochs]))

    @classmethod
    def rank_grid(
        cls, R: sparse.csr_array, points: Sequence[Point], targets: sparse.csr_array
    ) -> Ranks:
        models, parts = [cls(**point) for point in points], []
        for run in grouped(vars(model) | {"epochs": 0} for model in models):
            run.sort(key=lambda index: models[index].epochs)
            model = cls(**points[run[0]])
            model.R_ = R
            pauses = model._train(R, [models[index].epochs for index in run])
            for index, _ in zip(run, pauses, strict=True):
                parts.append(([index], rank_targets(model, R, targets)))
        return in_grid_order(parts)
