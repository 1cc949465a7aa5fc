"""EASE, a linear item model in closed form (Steck, 2019)."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat
from pydantic.dataclasses import dataclass
from scipy import sparse
from scipy.linalg import get_lapack_funcs

from knnlab.errors import InputError
from knnlab.recommend.base import PARAMETERS, Recommender, Space, State, restored
from knnlab.recommend.memory import require_memory

BLOCK = 256  # rows of a dense matrix that are worked on together
BLOCK_BYTES = 24  # per cell of such a block: a sparse product, and its dense copy
SMALL = 1000  # rows, up to which double precision costs nothing
SINGLE_UP_TO = 1e4  # the condition number, times which single precision's 6e-8 is still small


@dataclass(config=PARAMETERS, eq=False)
class EASE(Recommender):
    """s = R B, where B minimises ‖R − R B‖² + regularization · ‖B‖² and has a zero diagonal.

    With P = (RᵀR + λ I)⁻¹, B_ji = −P_ji / P_ii. Where there are at most two users for three
    items, only K = (R Rᵀ + λ I)⁻¹ is held: then B_ji = Q_ji / (1 − Q_ii), with Q = Rᵀ K R.
    """

    regularization: PositiveFloat = 300.0

    space: ClassVar[Space] = {"regularization": {"low": 5.0, "high": 20000.0, "log": True}}
    exact: ClassVar[bool] = False

    def _narrow(self, R: sparse.csr_array) -> None:
        """Leave out the users and items without preferences. Their weights are all 0."""
        self._learned: State = {}
        self._items = np.flatnonzero(R.sum(axis=0))
        self._X = R[np.flatnonzero(np.diff(R.indptr))][:, self._items]
        self._by_users = 0 < 3 * self._X.shape[0] <= 2 * len(self._items)

    def _fit(self, R: sparse.csr_array) -> None:
        self._narrow(R)
        X, n_items = self._X, len(self._items)
        what = f"EASE on {n_items:,} items"
        if self._by_users:
            K = _inverse(X, self.regularization, f"{what} and {X.shape[0]:,} users")
            columns, diagonal = X.T.tocsr(), np.empty(n_items)
            for rows in _blocks(n_items):
                diagonal[rows] = columns[rows].multiply(columns[rows] @ K).sum(axis=1)
            self._learned = {"K": K, "diagonal": diagonal}
        else:
            B = _inverse(X.T.tocsr(), self.regularization, what)
            B /= -B.diagonal().copy()
            np.fill_diagonal(B, 0)
            self._learned = {"B": B}

    def _scores(self, users: np.ndarray) -> np.ndarray:
        return self._scores_new(self.R_[users])

    def _scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        own = histories[:, self._items]
        if self._by_users:
            diagonal = self._learned["diagonal"]
            sums = ((own @ self._X.T) @ self._learned["K"]) @ self._X
            found = (sums - own.multiply(diagonal).toarray()) / (1 - diagonal)
        else:
            found = own @ self._learned["B"]
        if len(self._items) == histories.shape[1]:
            return found.astype(np.float32, copy=False)
        scores = np.zeros(histories.shape, np.float32)
        scores[:, self._items] = found
        return scores

    def _similarities(self, item: int) -> np.ndarray:
        """The item's row of B."""
        return self._scores_new(sparse.eye_array(1, self.R_.shape[1], k=item, dtype="f").tocsr())[0]

    def _state(self) -> State:
        return super()._state() | self._learned

    def _restore(self, state: Mapping[str, Any]) -> None:
        super()._restore(state)
        self._narrow(self.R_)
        users, items = self._X.shape
        shapes: dict[str, tuple[int, ...]] = {"B": (items, items)}
        if self._by_users:
            shapes = {"K": (users, users), "diagonal": (items,)}
        self._learned = {name: restored(state, name, shape) for name, shape in shapes.items()}


def _inverse(rows: sparse.csr_array, ridge: float, what: str) -> np.ndarray:
    """(rows · rowsᵀ + ridge · I)⁻¹, computed in the one array that is returned."""
    n, columns = rows.shape[0], rows.T.tocsr()
    if n == 0:
        return np.zeros((0, 0))
    is_single = n > SMALL and _largest_eigenvalue(rows) < SINGLE_UP_TO * ridge
    dtype = np.dtype(np.float32 if is_single else np.float64)
    need = n * (n * dtype.itemsize + min(n, BLOCK) * BLOCK_BYTES)
    require_memory(need, what, "Use a neighbour model, or fewer items.")
    G = np.zeros((n, n), dtype)
    for block in _blocks(n):  # LAPACK reads and writes only one triangle
        G[block, : block.stop] = (rows[block] @ columns[:, : block.stop]).toarray()
    G[np.diag_indices(n)] += ridge
    factorise, invert = get_lapack_funcs(("potrf", "potri"), dtype=dtype)
    _, failed = factorise(G.T, overwrite_a=True, clean=False)
    if failed:
        raise InputError(f"{what} cannot be solved with regularization {ridge:g}. Raise it.")
    invert(G.T, overwrite_c=True)
    for block in _blocks(n):
        G[: block.start, block] = G[block, : block.start].T
        G[block, block] = np.tril(G[block, block]) + np.tril(G[block, block], -1).T
    return G


def _largest_eigenvalue(rows: sparse.csr_array) -> float:
    """An upper bound for rows · rowsᵀ, from a few steps of the power method."""
    vector = np.ones(rows.shape[0])
    for _ in range(4):
        vector, before = rows @ (vector @ rows), vector
    return float(np.max(vector / before))


def _blocks(n: int) -> Iterator[slice]:
    return (slice(first, min(first + BLOCK, n)) for first in range(0, n, BLOCK))
