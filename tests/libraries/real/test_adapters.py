"""Each adapter in its library's real environment, on generated data with empty rows and columns."""

import numpy as np
import pytest
from lab import ROOT

from knnlab import EASE
from knnlab.data import generated
from knnlab.evaluate import contract, environments

RECBOLE = {"epochs": 3, "learning_rate": 0.01, "train_batch_size": 128}
SEQUENTIAL = RECBOLE | {"epochs": 2, "MAX_ITEM_LIST_LENGTH": 5, "hidden_size": 16}
TRANSFORMER = {"n_factors": 16, "n_blocks": 1, "session_max_len": 10, "batch_size": 16, "lr": 0.01}
POINTS = {
    "implicit:AlternatingLeastSquares": {"factors": 4, "iterations": 5},
    "implicit:BayesianPersonalizedRanking": {"factors": 8, "iterations": 30, "learning_rate": 0.05},
    "implicit:CosineRecommender": {},
    "irspack:IALSRecommender": {"n_components": 4},
    "irspack:SLIMRecommender": {"alpha": 0.1},
    "irspack:CosineUserKNNRecommender": {},
    "lenskit:ItemKNNScorer": {},
    "lenskit:ImplicitMFScorer": {"embedding_size": 4, "epochs": 5},
    "lenskit:FlexMFImplicitScorer": {"preset": "bpr", "batch_size": 256, "epochs": 5},
    "cornac:BPR": {"learning_rate": 0.05},
    "cornac:EASE": {},
    "cornac:GMF": {"num_epochs": 3, "lr": 0.02},
    "recbole:ItemKNN": {},
    "recbole:LightGCN": RECBOLE | {"train_batch_size": 1024},
    "recbole:MultiVAE": RECBOLE,
    "recbole:GRU4Rec": SEQUENTIAL | {"embedding_size": 16},
    "recbole:SASRec": SEQUENTIAL | {"inner_size": 16, "n_layers": 1},
    "rectools:ImplicitItemKNNWrapperModel": {},
    "rectools:ImplicitALSWrapperModel": {"factors": 4},
    "rectools:SASRecModel": TRANSFORMER | {"epochs": 4},
    "rectools:BERT4RecModel": TRANSFORMER | {"epochs": 8, "mask_prob": 0.5},
}


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)  # which keeps the environments


def test_every_library_is_tried():
    adapters = {file.stem for file in ROOT.glob("src/knnlab/libraries/[!_]*.py")}
    assert {model.partition(":")[0] for model in POINTS} == adapters


@pytest.mark.parametrize("model", POINTS)
def test_a_model_keeps_the_contract_and_finds_the_planted_groups(model, capfd):
    assert "It finds the groups" in contract.check(environments.load(model), POINTS[model])
    assert "Warning: " not in capfd.readouterr().err  # which a run would show


@pytest.mark.parametrize(
    ("model", "penalty", "is_transposed"),
    [
        ("irspack:DenseSLIMRecommender", "reg", False),
        ("rectools:EASEModel", "regularization", True),
    ],
)
def test_ease_has_our_weights(model, penalty, is_transposed):
    planted = generated.planted()
    R = planted.events.likes((len(planted.user_groups), len(planted.item_groups)))
    users, items = np.flatnonzero(R.sum(axis=1)), np.flatnonzero(R.sum(axis=0))
    B = EASE(regularization=20).fit(R).scores_new(np.eye(R.shape[1]))
    theirs = environments.load(model)(seed=0, **{penalty: 20}).fit(R).scores(users)
    expected = R[users] @ (B.T if is_transposed else B)
    np.testing.assert_allclose(theirs[:, items], expected[:, items], atol=1e-4)
