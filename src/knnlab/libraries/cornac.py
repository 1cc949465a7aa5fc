"""The models of Cornac that learn from preferences alone, with NumPy or PyTorch."""

import inspect
from copy import deepcopy
from typing import Any

import cornac
import numpy as np
import torch
from scipy import sparse

NEURAL = "GMF", "MLP", "NeuMF"  # only these can be stopped early
MODELS = (
    *("BPR", "WBPR", "MMMF", "IBPR", "HPF", "EASE", "ItemKNN", "UserKNN", "MostPop"),
    *("VAECF", "BiVAECF", *NEURAL),
)
WITHHELD = {"name", "trainable", "verbose", "num_threads", "backend", "early_stopping"}


def models() -> tuple[str, ...]:
    return MODELS


def parameters(model: str) -> set[str]:
    own = set(inspect.signature(getattr(cornac.models, model)).parameters) - WITHHELD
    return own | {"patience"} if model in NEURAL else own


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        torch.set_num_threads(threads)  # given a seed, Cornac's own code uses one
        make = getattr(cornac.models, model)
        ours: dict[str, Any] = {"seed": seed, "verbose": False, "backend": "pytorch"}
        taken = inspect.signature(make).parameters
        given = {name: value for name, value in ours.items() if name in taken} | parameters
        self.patience = given.pop("patience", 20 if model in NEURAL else 0)
        self.needs = {"validation"} if self.patience else None
        self.model, self.seed = make(**given), given.get("seed", seed)

    def fit(self, R: sparse.csr_array, context: Any = None) -> None:
        np.random.seed(self.seed)  # for the models that take none
        torch.manual_seed(self.seed)
        same_ids = [{n: n for n in range(size)} for size in R.shape]
        users, items = (positions.astype(np.int64) for positions in R.nonzero())
        events = users, items, np.ones(len(users))
        data = cornac.data.Dataset(*R.shape, *same_ids, events, seed=self.seed)
        if not (context and context.validate):
            self.model.fit(data)
            return
        epoch, best, kept = 0, -np.inf, None

        def should_stop(*_: object) -> bool:
            nonlocal epoch, best, kept
            epoch += 1
            if (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, deepcopy(self.model.model), {"num_epochs": epoch}
            return epoch >= self.chosen_["num_epochs"] + self.patience

        self.model.early_stopping, self.model.early_stop = {}, should_stop
        self.model.fit(data)
        self.model.model = kept

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.array([np.ravel(self.model.score(user)) for user in users.tolist()])
