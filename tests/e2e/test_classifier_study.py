"""A study of classifiers, and the classifier that `knnlab fit` makes of its choice."""

import json

import pytest
import stand_in
from classified import NEW_TEXTS, tickets
from lab import Unpainted
from pandas.testing import assert_frame_equal

import knnlab
from knnlab.core.errors import InputError

CONFIG = """\
version: 1
datasets:
  words: {kind: text, path: tickets.csv, label_column: team, stop_words: sklearn}
  coded: {kind: text, path: tickets.csv, label_column: team, encoder: made/up}
classifiers:
  near: {model: KernelKNNClassifier, features: raw, grid: {n_neighbors: [4, 6]}}
studies:
  s: {datasets: [words, coded], algorithms: [near, logistic], protocol: {kind: holdout, repeats: 1}}
"""


def test_a_fit_takes_the_studys_choice_and_its_reading(tmp_path, monkeypatch):
    stand_in.install(tmp_path / "modules", monkeypatch)
    tickets(60).to_csv(tmp_path / "tickets.csv", index=False)
    Unpainted(tmp_path).run("knnlab init .")
    (tmp_path / "config.yaml").write_text(CONFIG)
    Unpainted(tmp_path).run("PYTHONPATH=$PWD/modules:$PYTHONPATH snakemake --cores 2")

    def fitted(dataset, algorithm="near"):
        study = {"study": tmp_path / "results/s", "dataset": dataset, "algorithm": algorithm}
        return knnlab.fit_classifier(tickets(60), **study)

    def saved(dataset):
        fitted(dataset).save(tmp_path / "m.knnlab")
        return knnlab.load(tmp_path / "m.knnlab")

    words, coded = saved("words"), saved("coded")
    [file] = (tmp_path / "results/records/s/words/near").glob("chosen*.json")
    [chosen] = json.loads(file.read_text())
    assert words.model.n_neighbors == chosen["parameters"]["n_neighbors"]
    reading = words._training.reading
    assert reading.form == "poster" and "the" in reading.stop_words and not words._standardised
    assert coded._training.reading.encoder_revision == stand_in.COMMIT
    assert_frame_equal(coded.predict(NEW_TEXTS), fitted("coded").predict(NEW_TEXTS))
    with pytest.raises(InputError, match="Only learned_knn and kernel_knn"):
        fitted("words", "logistic")
    with pytest.raises(InputError, match="compares classifiers, not recommenders"):
        knnlab.fit(tickets(), study=tmp_path / "results/s")
