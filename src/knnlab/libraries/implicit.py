"""The models of implicit: matrix factorisations and item neighbours."""

import inspect
import warnings
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from implicit import als, bpr, lmf, nearest_neighbours
from scipy import sparse
from threadpoolctl import threadpool_limits

MODELS = {
    "AlternatingLeastSquares": als.AlternatingLeastSquares,
    "BayesianPersonalizedRanking": bpr.BayesianPersonalizedRanking,
    "LogisticMatrixFactorization": lmf.LogisticMatrixFactorization,
} | {n: c for n, c in vars(nearest_neighbours).items() if n.endswith("Recommender")}
RACING = "BayesianPersonalizedRanking", "LogisticMatrixFactorization"  # threads change their fits
warnings.filterwarnings("ignore", "Method expects CSR")  # implicit says so of its own matrices


def models() -> list[str]:
    return list(MODELS)


def parameters(model: str) -> set[str]:
    own = set(inspect.signature(MODELS[model]).parameters) - {"num_threads", "use_gpu"}
    return own | {"patience"} if "iterations" in own else own


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        threadpool_limits(1, "blas")  # implicit has threads of its own
        taken = inspect.signature(MODELS[model]).parameters
        ours = {"random_state": seed, "use_gpu": False} if "iterations" in taken else {}
        given = ours | parameters | {"num_threads": 1 if model in RACING else threads}
        self.patience = given.pop("patience", 50 if "iterations" in taken else 0)
        self.needs = {"validation"} if self.patience else None
        self.model = MODELS[model](**given)
        if model not in RACING:
            self.scores_new = self._scores_new

    def fit(self, R: sparse.csr_array, context: Any = None) -> None:
        self.R = _as_matrix(R)
        if not (context and context.validate):
            self.model.fit(self.R, show_progress=False)
            return
        training = kept = self.model
        best = -np.inf

        def after_epoch(done: int, *_: object) -> None:
            nonlocal best, kept
            self.model = deepcopy(training)
            if (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, self.model, {"iterations": done + 1}
            elif done + 1 >= self.chosen_["iterations"] + self.patience:
                raise StopIteration

        with suppress(StopIteration):
            training.fit(self.R, show_progress=False, callback=after_epoch)
        self.model = kept

    def scores(self, users: np.ndarray) -> np.ndarray:
        if hasattr(self.model, "similarity"):
            return self._scores_new(self.R[users])
        return self.model.user_factors[users] @ self.model.item_factors.T

    def _scores_new(self, histories: sparse.csr_array, context: Any = None) -> np.ndarray:
        rows = _as_matrix(histories)
        if hasattr(self.model, "similarity"):
            return (rows @ self.model.similarity).toarray()
        factors = self.model.recalculate_user(np.arange(rows.shape[0]), rows)
        return factors @ self.model.item_factors.T


def _as_matrix(R: sparse.csr_array) -> sparse.csr_matrix:
    """Built from its parts, it has the 32-bit indices that implicit needs."""
    return sparse.csr_matrix((R.data, R.indices, R.indptr), R.shape, float)
