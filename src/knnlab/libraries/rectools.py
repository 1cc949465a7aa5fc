"""The models of RecTools that learn from preferences and their order, its transformers too."""

import warnings
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import rectools.models
import torch
from rectools.dataset import Dataset
from scipy import sparse

TRANSFORMERS = "SASRecModel", "BERT4RecModel"
WRAPPERS = "ImplicitALSWrapperModel", "ImplicitBPRWrapperModel", "ImplicitItemKNNWrapperModel"
warnings.filterwarnings("ignore", module="implicit|pydantic|rectools")  # about their own code


def models() -> tuple[str, ...]:
    return *TRANSFORMERS, *WRAPPERS, "EASEModel", "PureSVDModel"


def parameters(model: str) -> set[str]:
    return _own(model) | {"patience"} if model in TRANSFORMERS else _own(model)


def _own(model: str) -> set[str]:
    fields = getattr(rectools.models, model).config_class.model_fields
    return set(fields["model"].annotation.__annotations__ if model in WRAPPERS else fields)


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        torch.set_num_threads(threads)
        ours = {"random_state": seed, "deterministic": True, "recommend_n_threads": threads}
        ours["num_threads"] = 1 if "BPR" in model else threads  # threads change BPR's fit
        given = {name: ours[name] for name in ours.keys() & _own(model)} | parameters
        self.seed, self.patience = seed, given.pop("patience", 20)
        if model in TRANSFORMERS:
            self.needs = {"order", "validation"} if self.patience else {"order"}
            self.scores_new = self._scores_new
        if model in WRAPPERS:
            given = {"model": {"cls": "CosineRecommender"} | given if "KNN" in model else given}
        self.model = getattr(rectools.models, model).from_config(given)

    def fit(self, R: sparse.csr_array, context: Any = None) -> None:
        self.items = range(R.shape[1])
        if context is None:
            self.data = _dataset(*R.nonzero())
            self.model.fit(self.data)
            return
        self.data, best = _dataset(context.events.user, context.events.item), -np.inf
        for epoch in range(1, self.model.epochs + 1):
            torch.manual_seed(self.seed + epoch)  # anew, as validating draws numbers too
            np.random.seed([self.seed, epoch])
            self.model.fit_partial(self.data, min_epochs=1, max_epochs=1)
            if context.validate and (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, deepcopy(self.model), {"epochs": epoch}
            elif context.validate and epoch >= self.chosen_["epochs"] + self.patience:
                break
        self.model = kept if context.validate else self.model

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._scored(users, self.data)

    def _scores_new(self, histories: sparse.csr_array, context: Any) -> np.ndarray:
        data = _dataset(context.events.user, context.events.item)
        return self._scored(np.arange(histories.shape[0]), data)

    def _scored(self, users: np.ndarray, data: Dataset) -> np.ndarray:
        options = {"filter_viewed": False, "on_unsupported_targets": "ignore"}
        found = self.model.recommend(users, data, k=len(self.items), **options)
        table = found.pivot(index="user_id", columns="item_id", values="score")
        return table.reindex(index=users, columns=self.items).fillna(-np.inf).to_numpy()


def _dataset(users: Any, items: Any) -> Dataset:
    events = pd.DataFrame({"user_id": users, "item_id": items, "weight": 1.0})
    return Dataset.construct(events.assign(datetime=pd.to_datetime(np.arange(len(events)))))
