"""The scorers of LensKit that learn from preferences alone."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import torch
from lenskit import als, flexmf, knn, parallel
from lenskit.data import ItemList, RecQuery, from_interactions_df
from lenskit.knn.slim import SLIMScorer
from lenskit.training import TrainingOptions
from scipy import sparse

NEIGHBOURS = knn.ItemKNNScorer, knn.UserKNNScorer
ITERATIVE = als.ImplicitMFScorer, flexmf.FlexMFImplicitScorer
MODELS = {make.__name__: make for make in (*NEIGHBOURS, *ITERATIVE, knn.EASEScorer, SLIMScorer)}


def models() -> list[str]:
    return list(MODELS)


def parameters(model: str) -> set[str]:
    own = set(MODELS[model].config_class().model_fields) - {"feedback", "use_ratings"}
    return own | {"patience"} if MODELS[model] in ITERATIVE else own


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        parallel.initialize(processes=1, threads=threads, backend_threads=threads)
        torch.use_deterministic_algorithms(True, warn_only=True)
        make, given = MODELS[model], dict(parameters)
        if make in NEIGHBOURS:
            given["feedback"] = "implicit"
        self.patience = given.pop("patience", 20 if make in ITERATIVE else 0)
        self.needs = {"validation"} if self.patience else None
        self.model, self.options = make(**given), TrainingOptions(rng=seed)
        if make is flexmf.FlexMFImplicitScorer:
            torch.optim.Adam([torch.zeros(1)])  # the first takes seconds, which no fit should count
        else:
            self.scores_new = self._scores_new

    def fit(self, R: sparse.csr_array, context: Any = None) -> None:
        self.R, (users, items) = R, R.nonzero()
        events = pd.DataFrame({"user_id": users, "item_id": items})
        data = from_interactions_df(events, users=range(R.shape[0]), items=range(R.shape[1]))
        self.items = ItemList.from_vocabulary(data.items)
        if not (context and context.validate):
            self.model.train(data, self.options)
            return
        trainer, best = self.model.create_trainer(data, self.options), -np.inf
        for epoch in range(1, self.model.config.epochs + 1):
            trainer.train_epoch()
            if (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, deepcopy(self.model), {"epochs": epoch}
            elif epoch >= self.chosen_["epochs"] + self.patience:
                break
        self.model = kept

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._scored(users.tolist(), self.R[users])

    def _scores_new(self, histories: sparse.csr_array, context: Any = None) -> np.ndarray:
        return self._scored([None] * histories.shape[0], histories)

    def _scored(self, users: Iterable[int | None], histories: sparse.csr_array) -> np.ndarray:
        rows = []
        for user, own in zip(
            users, np.split(histories.indices, histories.indptr[1:-1]), strict=True
        ):
            query = RecQuery(user_id=user, history_items=self.items[own])
            rows.append(self.model(query=query, items=self.items).scores())
        return np.where(np.isnan(rows), -np.inf, rows)  # what LensKit cannot score comes last
