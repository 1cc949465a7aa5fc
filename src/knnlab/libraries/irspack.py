"""The models of irspack: iALS, SLIM, EASE, neighbours and random walks."""

import inspect
from typing import Any

import numpy as np
from irspack import recommenders
from scipy import sparse

MODELS = {
    name: getattr(recommenders, name)
    for name in recommenders.__all__
    if name.endswith("Recommender") and not name.startswith("Base")
}
RACING = "IALSRecommender", "SLIMRecommender"  # threads change their fits


def models() -> list[str]:
    return list(MODELS)


def parameters(model: str) -> set[str]:
    own = set(inspect.signature(MODELS[model]).parameters)
    own -= {"X_train_all", "n_threads", "user_features", "item_features"}
    return own | {"patience"} if "train_epochs" in own else own


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        self.make = MODELS[model]
        taken = inspect.signature(self.make).parameters
        ours = {"random_seed": seed % 2**31, "n_threads": 1 if model in RACING else threads}
        # The constructor of iALS has another default, alpha0 = 0, with which it cannot learn.
        defaults = self.make.config_class().model_dump()
        self.given = {n: v for n, v in (defaults | ours).items() if n in taken} | parameters
        self.patience = self.given.pop("patience", 50 if "train_epochs" in taken else 0)
        self.needs = {"validation"} if self.patience else None
        if not issubclass(self.make, recommenders.base.BaseUserSimilarityRecommender):
            self.scores_new = self._scores_new

    def fit(self, R: sparse.csr_array, context: Any = None) -> None:
        self.model = self.make(sparse.csr_matrix(R), **self.given)
        if "train_epochs" not in self.given:
            self.model.learn()
            return
        self.model.start_learning()  # `learn` would draw a progress bar
        validate, best = context and context.validate, -np.inf
        for epoch in range(1, self.model.train_epochs + 1):
            self.model.run_epoch()
            if validate and (score := validate(self)) > best:
                best, self.chosen_ = score, {"train_epochs": epoch}
                self.model.save_state()
            elif validate and epoch >= self.chosen_["train_epochs"] + self.patience:
                break
        if validate:
            self.model.load_state()

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.asarray(self.model.get_score(users))

    def _scores_new(self, histories: sparse.csr_array, context: Any = None) -> np.ndarray:
        return np.asarray(self.model.get_score_cold_user(sparse.csr_matrix(histories, dtype=float)))
