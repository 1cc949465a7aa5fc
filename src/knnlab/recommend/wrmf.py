"""Weighted regularised matrix factorisation (Hu, Koren and Volinsky, 2008), on `implicit`."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from threadpoolctl import ThreadpoolController

from knnlab.recommend.base import PARAMETERS, Space
from knnlab.recommend.iterative import SMALLEST_RIDGE, IterativeModel, initial_factors


@dataclass(config=PARAMETERS, eq=False)
class WRMF(IterativeModel):
    """Minimises Σ (1 + α R_ui) (R_ui − x_u · y_i)² + regularization · (‖X‖² + ‖Y‖²)."""

    factors: PositiveInt = 64
    regularization: NonNegativeFloat = 30.0
    alpha: NonNegativeFloat = 2.0
    epochs: PositiveInt = 15
    seed: NonNegativeInt = 0

    space: ClassVar[Space] = {
        "factors": [16, 32, 64, 128, 256],
        "regularization": {"low": 0.1, "high": 300.0, "log": True},
        "alpha": {"low": 0.3, "high": 50.0, "log": True},
        "epochs": [5, 10, 15],
    }

    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        from implicit.cpu.als import AlternatingLeastSquares

        # `implicit` has threads of its own, and BLAS threads inside them slow it down.
        pools = ThreadpoolController()
        with pools.limit(limits=1, user_api="blas"):
            als = AlternatingLeastSquares(
                factors=self.factors,
                regularization=self.regularization,
                alpha=1 + self.alpha,  # `implicit` takes the whole confidence
                num_threads=int(os.environ.get("NUMBA_NUM_THREADS", 0)),
            )
        als.user_factors, als.item_factors = initial_factors(
            R, self.factors, np.random.default_rng(self.seed)
        )
        self._bias = np.zeros(R.shape[1], np.float32)
        for done, stop in pairwise([0, *stops]):
            als.iterations = stop - done
            with pools.limit(limits=1, user_api="blas"):
                als.fit(sparse.csr_matrix(R), show_progress=False)
            self._W, self._H = als.user_factors, als.item_factors
            yield

    def _fold_in(self, histories: sparse.csr_array) -> np.ndarray:
        """The x_u that minimises the objective."""
        Y = self._H.astype(float)
        shared = Y.T @ Y + max(self.regularization, SMALLEST_RIDGE) * np.eye(self.factors)
        X = np.zeros((histories.shape[0], self.factors), np.float32)
        for x, items in zip(X, np.split(histories.indices, histories.indptr[1:-1]), strict=True):
            own = Y[items]
            x[:] = np.linalg.solve(shared + self.alpha * own.T @ own, (1 + self.alpha) * own.sum(0))
        return X
