"""The general and the sequential models of RecBole, which numbers ids anew from 1."""

import warnings
from contextlib import chdir
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import yaml
from recbole import config, data, utils
from recbole.data.interaction import Interaction

DEFAULTS = Path(config.__file__).parents[1] / "properties/model"
MODELS = """ADMMSLIM AsymKNN BERT4Rec BPR CDAE CORE Caser DGCF DMF DiffRec EASE ENMF FEARec FISM
FOSSIL FPMC GCMC GCSAN GRU4Rec HGN HRM ItemKNN LINE LightGCN LightSANs MacridVAE MultiDAE MultiVAE
NAIS NARM NCEPLRec NGCF NPE NextItNet Pop RecVAE RepeatNet SASRec SGL SHAN SINE SLIMElastic SRGNN
STAMP SimpleX SpectralCF TransRec"""
TRAINING = "epochs patience learner learning_rate weight_decay train_batch_size"
WHOLE = {"split": {"RS": [1, 0, 0]}, "order": "TO", "group_by": None, "mode": "labeled"}
warnings.filterwarnings("ignore", ".*(is deprecated|chained assignment)")  # about its own code
torch.optim.Adam([torch.zeros(1)])  # the first takes seconds, which no fit should count


def models() -> list[str]:
    return MODELS.split()


def parameters(model: str) -> set[str]:
    own = yaml.safe_load((DEFAULTS / f"{model}.yaml").read_bytes()) or {}
    return {*own, *TRAINING.split(), "train_neg_sample_args", "MAX_ITEM_LIST_LENGTH"}


class Adapter:
    def __init__(self, model: str, parameters: dict[str, Any], seed: int, threads: int) -> None:
        torch.set_num_threads(threads)
        torch.use_deterministic_algorithms(True, warn_only=True)
        own = yaml.safe_load((DEFAULTS / f"{model}.yaml").read_bytes()) or {}
        ours = {"seed": seed, "patience": 20, "data_path": "", "load_col": None, "eval_args": WHOLE}
        if (own | parameters).get("loss_type") == "CE":
            ours["train_neg_sample_args"] = None  # RecBole refuses its own default with this loss
        self.config = config.Config(model, "R", config_dict=ours | parameters)
        if self.config.MODEL_TYPE == utils.ModelType.TRADITIONAL:
            self.config["epochs"], self.config["patience"] = 1, 0
        self.needs = {"validation"} if self.config.patience else set()
        if self.config.MODEL_TYPE == utils.ModelType.SEQUENTIAL:
            self.needs.add("order")
            self.scores_new = self._scores_new

    def fit(self, R: Any, context: Any) -> None:
        events = context.events[["user", "item"]]
        self.events = events if "order" in self.needs else events.drop_duplicates()
        rows = self.events.assign(step=self.events.groupby("user").cumcount())
        utils.init_seed(self.config.seed, reproducibility=True)
        with TemporaryDirectory() as folder, chdir(folder):  # RecBole reads and writes files
            header = ["user_id:token", "item_id:token", "timestamp:float"]
            Path("R").mkdir()
            rows.to_csv("R/R.inter", sep="\t", header=header, index=False)
            dataset = data.create_dataset(self.config)
            loader, *_ = data.data_preparation(self.config, dataset)
            self.model = self.config.model_class(self.config, loader.dataset).to(self.config.device)
            trainer = utils.get_trainer(self.model.type, self.config.model)(self.config, self.model)
            trainer.tensorboard.close()
        self.users, self.items = (
            np.array([dataset.field2token_id[field].get(str(n), 0) for n in range(size)])
            for field, size in zip(["user_id", "item_id"], R.shape, strict=True)
        )
        best = -np.inf
        for epoch in range(1, self.config.epochs + 1):
            trainer._train_epoch(loader, epoch - 1)
            if context.validate and (score := context.validate(self)) > best:
                best, kept, self.chosen_ = score, deepcopy(self.model), {"epochs": epoch}
            elif context.validate and epoch >= self.chosen_["epochs"] + self.config.patience:
                break
        self.model = kept if context.validate else self.model

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._scored(self.users[users], users, self.events)

    def _scores_new(self, histories: Any, context: Any) -> np.ndarray:
        rows = np.arange(histories.shape[0])
        return self._scored(np.zeros_like(rows), rows, context.events)

    @torch.no_grad()
    def _scored(self, ids: np.ndarray, users: np.ndarray, events: Any) -> np.ndarray:
        lists = np.zeros((users.max() + 1, self.config.MAX_ITEM_LIST_LENGTH), int)
        known = events[(self.items[events.item] > 0) & events.user.isin(users)]
        latest = known.groupby("user").tail(lists.shape[1])
        lists[latest.user, latest.groupby("user").cumcount()] = self.items[latest.item]
        lists = lists[users]
        lengths = np.count_nonzero(lists, axis=1).clip(1)
        batch = Interaction({"user_id": ids, "item_id_list": lists, "item_length": lengths})
        scores = self.model.eval().full_sort_predict(batch.to(self.config.device)).cpu().numpy()
        return np.where(self.items > 0, scores.reshape(len(ids), -1)[:, self.items], -np.inf)
