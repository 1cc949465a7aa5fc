"""Weighted regularised matrix factorisation (Hu, Koren and Volinsky, 2008).

Users and items take turns. Each one's least squares get a few steps of conjugate gradients, from
where the last epoch left them (Takács, Pilászy and Tikk, 2011).
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.core.compiled import kernel
from knnlab.recommend.base import PARAMETERS, WrittenSpace
from knnlab.recommend.iterative import SMALLEST_RIDGE, IterativeModel, initial_factors
from knnlab.recommend.kernels.rows import Rows, in_chunks, rows_of
from knnlab.recommend.kernels.simd import LANES, load, padded, spread, store, total

STEPS = 3
SOLVED = 1e-20  # a squared residual that ends the steps early


@dataclass(config=PARAMETERS, eq=False)
class WRMF(IterativeModel):
    """Matrix factorisation that minimises Σ (1 + α R_ui) (R_ui − x_u · y_i)² + λ (‖X‖² + ‖Y‖²).

    Parameters
    ----------
    factors
        The length of each user's x and each item's y.
    regularization
        λ, the penalty on the factors.
    alpha
        α, the extra weight of a preference.
    epochs
        How many turns the users and the items each take.
    seed
        The seed of its random numbers.
    """

    factors: PositiveInt = 64
    regularization: NonNegativeFloat = 30.0
    alpha: NonNegativeFloat = 2.0
    epochs: PositiveInt = 15
    seed: NonNegativeInt = 0

    space: ClassVar[WrittenSpace] = {
        "factors": [16, 32, 64, 128, 256],
        "regularization": {"low": 0.1, "high": 300.0, "log": True},
        "alpha": {"low": 0.3, "high": 50.0, "log": True},
        "epochs": [5, 10, 15],
    }

    def _train(self, R: sparse.csr_array, stops: Sequence[int]) -> Iterator[None]:
        X, Y = map(padded, initial_factors(R, self.factors, np.random.default_rng(self.seed)))
        turns = (rows_of(R), X, Y), (rows_of(R.T.tocsr()), Y, X)
        ridge = self.regularization * np.eye(X.shape[1])
        alpha = np.float32(self.alpha)
        self._bias = np.zeros(R.shape[1], np.float32)
        for done, stop in pairwise([0, *stops]):
            for _ in range(done, stop):
                for liked, own, others in turns:
                    shared = padded(others.T @ others + ridge)
                    in_chunks(_improve, len(own), liked, own, others, shared, alpha)
            self._W, self._H = X[:, : self.factors].copy(), Y[:, : self.factors].copy()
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


@kernel(error_model="numpy")
def _improve(
    first: int,
    last: int,
    liked: Rows,
    X: np.ndarray,
    Y: np.ndarray,
    shared: np.ndarray,
    alpha: np.float32,
) -> None:
    """Move each x towards the solution of (shared + α Σ y yᵀ) x = (1 + α) Σ y, over its liked y."""
    residual, direction, image = np.empty((3, X.shape[1]), np.float32)
    one, zero = np.float32(1), np.float32(0)
    for u in range(first, last):
        x, own = X[u], liked.column[liked.start[u] : liked.start[u + 1]]
        if len(own) == 0:
            x[:] = 0
            continue
        _multiply(shared, -one, x, residual)
        _add_liked(Y, own, one + alpha, -alpha, x, residual)
        _combine(residual, zero, residual, direction)
        error = _dot(residual, residual)
        for _ in range(STEPS):
            _multiply(shared, one, direction, image)
            _add_liked(Y, own, zero, alpha, direction, image)
            curvature = _dot(direction, image)
            if error < SOLVED or curvature <= 0:
                break
            _combine(x, error / curvature, direction, x)
            _combine(residual, -error / curvature, image, residual)
            before, error = error, _dot(residual, residual)
            _combine(residual, error / before, direction, direction)


@kernel
def _add_liked(
    Y: np.ndarray, own: np.ndarray, a: np.float32, b: np.float32, v: np.ndarray, out: np.ndarray
) -> None:
    """out += Σ (a + b · y·v) y over Y's rows in `own`. Four at a time share their loads of v."""
    width, n = len(v), len(own)
    for q in range(0, n - 3, 4):
        y0, y1, y2, y3 = own[q] * width, own[q + 1] * width, own[q + 2] * width, own[q + 3] * width
        d0 = d1 = d2 = d3 = spread(0)
        for f in range(0, width, LANES):
            along = load(v, f)
            d0, d1 = d0 + load(Y, y0 + f) * along, d1 + load(Y, y1 + f) * along
            d2, d3 = d2 + load(Y, y2 + f) * along, d3 + load(Y, y3 + f) * along
        d0, d1 = spread(a + b * total(d0)), spread(a + b * total(d1))
        d2, d3 = spread(a + b * total(d2)), spread(a + b * total(d3))
        for f in range(0, width, LANES):
            terms = d0 * load(Y, y0 + f) + d1 * load(Y, y1 + f)
            store(out, f, load(out, f) + (terms + d2 * load(Y, y2 + f) + d3 * load(Y, y3 + f)))
    for q in range(n - n % 4, n):
        _combine(out, a + b * _dot(Y[own[q]], v), Y[own[q]], out)


@kernel
def _multiply(M: np.ndarray, scale: np.float32, v: np.ndarray, out: np.ndarray) -> None:
    """out = scale · M v, for a symmetric M."""
    width = len(v)
    for f in range(0, width, LANES):
        s0 = s1 = s2 = s3 = spread(0)
        for r in range(0, width, 4):
            at = r * width + f
            s0 = s0 + spread(v[r]) * load(M, at)
            s1 = s1 + spread(v[r + 1]) * load(M, at + width)
            s2 = s2 + spread(v[r + 2]) * load(M, at + 2 * width)
            s3 = s3 + spread(v[r + 3]) * load(M, at + 3 * width)
        store(out, f, spread(scale) * (s0 + s1 + s2 + s3))


@kernel
def _dot(x: np.ndarray, y: np.ndarray) -> np.float32:
    sums = spread(0)
    for f in range(0, len(x), LANES):
        sums = sums + load(x, f) * load(y, f)
    return total(sums)


@kernel
def _combine(x: np.ndarray, b: np.float32, y: np.ndarray, out: np.ndarray) -> None:
    """out = x + b y"""
    for f in range(0, len(x), LANES):
        store(out, f, load(x, f) + spread(b) * load(y, f))
