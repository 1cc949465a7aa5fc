"""A study of text with a given split and an encoder, as a user runs it."""

import json

import numpy as np
import pandas as pd
import pytest
import stand_in
from lab import Unpainted
from scipy import stats

CONFIG = """
datasets:
  notes: {kind: text, train: train.csv, test: test.csv, encoder: model}
classifiers:
  guess: {model: sklearn.dummy.DummyClassifier}
studies:
  mine:
    datasets: [notes]
    algorithms: {learned_knn: {grid: {n_neighbors: 30, gamma: 1}}, guess: {}}
    claims: [{says: It beats a guess., over: [guess]}]
"""
RUN = "PYTHONPATH=$PWD/modules:$PYTHONPATH snakemake mine --cores 1"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Unpainted(tmp_path_factory.mktemp("texts"))
    lab.run("knnlab init .")
    (lab.folder / "config.yaml").write_text(CONFIG)
    stand_in.write(lab.folder / "modules")
    (lab.folder / "model").mkdir()
    (lab.folder / "model/weights").write_text("1")
    for name, size in ("train", 20), ("test", 15):
        texts = [f"{word} {name} {'o' * n}" for word in ("banana", "kiwi") for n in range(size)]
        rows = pd.DataFrame({"text": texts, "label": np.repeat(["long", "round"], size)})
        rows.to_csv(lab.folder / f"{name}.csv", index=False)
    lab.run(RUN)
    return lab


def test_a_claim_on_one_split_is_tested_over_its_rows(lab):
    results = lab.folder / "results"
    ours, theirs = (
        pd.read_csv(results / f"records/mine/notes/{name}/users1.csv").accuracy
        for name in ("learned_knn", "guess")
    )
    assert theirs.tolist() == [1] * 15 + [0] * 15
    [test] = pd.read_csv(results / "mine/significance.csv").itertuples()
    assert (test.users, test.p) == (30, pytest.approx(stats.ttest_rel(ours, theirs).pvalue, 1e-2))
    assert pd.read_csv(results / "mine/claims.csv").finding.tolist() == ["supported"]
    methods = (results / "mine/methods.md").read_text()
    record = json.loads((results / "records/mine/notes/dataset.json").read_text())
    assert "over its test rows" in methods and record["encoder"]["revision"][:8] in methods


def test_texts_are_encoded_again_only_if_they_or_the_encoder_change(lab):
    with lab.edited("config.yaml", lambda text: text.replace("gamma: 1", "gamma: 2")):
        jobs = lab.would_run("mine")
    assert any(job.startswith("search") for job in jobs) and "encode/notes" not in jobs
    with lab.edited("model/weights", lambda _: "2"):
        assert "encode/notes" in lab.would_run("mine")
