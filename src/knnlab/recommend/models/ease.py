"""EASE, a linear item model in closed form (Steck, 2019)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat
from pydantic.dataclasses import dataclass
from scipy import sparse

from knnlab.recommend.base import PARAMETERS, Recommender, Shapes, State, WrittenSpace, restored
from knnlab.recommend.kernels.inverse import blocks, ridge_inverse


@dataclass(config=PARAMETERS, eq=False)
class EASE(Recommender):
    """s = R B, where B minimises ‖R − R B‖² + regularization · ‖B‖² and has a zero diagonal.

    With P = (RᵀR + λ I)⁻¹, B_ji = −P_ji / P_ii. Where there are at most two users for three
    items, only K = (R Rᵀ + λ I)⁻¹ is held: then B_ji = Q_ji / (1 − Q_ii), with Q = Rᵀ K R.

    Parameters
    ----------
    regularization
        λ, the penalty on the weights. The larger it is, the closer they are to counts of overlap.
    """

    regularization: PositiveFloat = 300.0

    space: ClassVar[WrittenSpace] = {"regularization": {"low": 5.0, "high": 20000.0, "log": True}}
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
            K = ridge_inverse(X, self.regularization, f"{what} and {X.shape[0]:,} users")
            columns, diagonal = X.T.tocsr(), np.empty(n_items)
            for rows in blocks(n_items):
                diagonal[rows] = columns[rows].multiply(columns[rows] @ K).sum(axis=1)
            self._learned = {"K": K, "diagonal": diagonal}
        else:
            B = ridge_inverse(X.T.tocsr(), self.regularization, what)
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
        shapes: Shapes = {"B": (items, items)}
        if self._by_users:
            shapes = {"K": (users, users), "diagonal": (items,)}
        self._learned = {name: restored(state, name, shape) for name, shape in shapes.items()}
