"""Weighted regularised matrix factorisation (Hu, Koren and Volinsky, 2008), on `implicit`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from threadpoolctl import threadpool_limits

from knnlab.recommend.base import PARAMETERS
from knnlab.recommend.iterative import IterativeModel, initial_factors


@dataclass(config=PARAMETERS, eq=False)
class WRMF(IterativeModel):
    """Minimises Σ (1 + α R_ui) (R_ui − x_u · y_i)² + regularization · (‖X‖² + ‖Y‖²)."""

    factors: PositiveInt = 64
    regularization: NonNegativeFloat = 30.0
    alpha: NonNegativeFloat = 2.0
    epochs: PositiveInt = 15
    seed: NonNegativeInt = 0

    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        from implicit.cpu.als import AlternatingLeastSquares

        # `implicit` has threads of its own, and BLAS threads inside them slow it down.
        with threadpool_limits(1, "blas"):
            self._als = AlternatingLeastSquares(
                factors=self.factors,
                regularization=self.regularization,
                alpha=1 + self.alpha,  # `implicit` takes the whole confidence
            )
        self._als.user_factors, self._als.item_factors = initial_factors(
            R, self.factors, np.random.default_rng(self.seed)
        )
        for done, stop in pairwise([0, *stops]):
            self._als.iterations = stop - done
            with threadpool_limits(1, "blas"):
                self._als.fit(sparse.csr_matrix(R), show_progress=False)
            yield

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._als.user_factors[users] @ self._als.item_factors.T
