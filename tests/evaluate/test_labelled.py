"""Labelled text and tables, from a user's files to what a classifier sees."""

import numpy as np
import pandas as pd
import pytest
import stand_in
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize
from steps import Steps

from knnlab.core.errors import InputError
from knnlab.data import store
from knnlab.data.prepare import terms
from knnlab.data.sources import corpora
from knnlab.evaluate import measures
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.predictions import Predictions
from knnlab.evaluate.stored import Splits
from knnlab.workflow.steps import encode, prepare
from knnlab.workflow.steps.io import read_json

NOTES = pd.DataFrame(
    {
        "text": [f"{word} number {n}" for word in ("green tea", "red jam") for n in range(6)],
        "label": np.repeat(["drink", "food"], 6),
    }
)
PLANTS = pd.DataFrame(
    {
        "id": range(12),
        "height": np.arange(12) % 5 / 2,
        "colour": ["red", "white"] * 6,
        "label": np.repeat(["a", "b"], 6),
    }
)
TEXT = {"kind": "text", "stop_words": "none", "term_weights": "log"}
GIVEN = {"kind": "given_rows", "inner_repeats": 3}


@pytest.fixture
def lab(tmp_path):
    return Steps(tmp_path)


def prepared(lab, ending="csv", **settings):
    """Each frame among the settings becomes a file. It gives the data and its record."""
    for key, value in settings.items():
        if isinstance(value, pd.DataFrame):
            settings[key] = file = str(lab.folder / f"{key}.{ending}")
            if ending == "jsonl":
                value.to_json(file, orient="records", lines=True)
            else:
                getattr(value, f"to_{ending}")(file, index=False)
    paths = {name: lab.folder / f"{name}.npz" for name in ("prepared", "names", "record")}
    prepare.run(**paths, dataset="d", settings=settings)
    if name := settings.get("encoder"):
        files = {"encoded": paths["prepared"], "encoded_record": paths["record"]}
        del paths["names"]
        encode.run(**paths, **files, encoder=name, encoder_revision=None)
    return store.load(paths["prepared"]), read_json(paths["record"])


def outer(lab, protocol=GIVEN):
    lab.split(None, protocol)
    return Splits(lab.files["test"])[1][0]


def test_log_weights_are_scikit_learns_and_come_from_training_rows():
    train, test = ["a a a b", "b c", "a c c d"], ["a a e e e", "d b b"]
    counts = terms.counts(map(str.split, train + test))
    seen = with_features(
        Holdout(counts[:3], np.arange(3), counts[3:], np.zeros(2), form="log"), True
    )
    theirs = TfidfVectorizer(analyzer=str.split, sublinear_tf=True).fit(train)
    assert seen.X_test.toarray()[:, :4] == pytest.approx(theirs.transform(test).toarray())
    expected = theirs.transform(train).toarray()[seen.y_train]
    assert seen.X_train.toarray()[:, :4] == pytest.approx(expected)
    assert not seen.X_test.toarray()[:, 4].any()


@pytest.mark.parametrize("term_weights", ["poster", "log"])
def test_the_test_file_changes_neither_the_search_nor_the_training_features(lab, term_weights):
    seen = []
    for words in ["tea", "jam"], ["aardvark tea tea", "zebra"]:
        test = pd.DataFrame({"text": words, "label": ["drink", "food"]})
        prepared(lab, **TEXT | {"term_weights": term_weights}, train=NOTES, test=test)
        split = with_features(outer(lab), True)
        seen.append((lab.files["train"].read_bytes(), split.X_train.toarray().tolist()))
        assert split.y_test.tolist() == ["drink", "food"]
    assert seen[0] == seen[1]


def test_a_validation_file_chooses_and_is_not_trained_on(lab):
    prepared(lab, **TEXT, train=NOTES, validation=NOTES[5:8], test=NOTES[:2])
    [inner] = lab.split(None, GIVEN)[1]
    assert (len(inner.y_train), inner.y_test.tolist()) == (12, ["drink", "food", "food"])
    assert len(outer(lab).y_train) == 12
    assert read_json(lab.folder / "counts.json")[0]["duplicates"] == 2


def test_without_one_the_folds_keep_copies_together(lab):
    prepared(lab, **TEXT, train=pd.concat([NOTES] * 2), test=NOTES[:2])
    inner = lab.split(None, GIVEN)[1]
    assert [len(fold.y_test) for fold in inner] == [8, 8, 8]
    for fold in inner:
        train, test = ({*map(tuple, X.toarray())} for X in (fold.X_train, fold.X_test))
        assert not train & test


def test_a_test_table_is_read_by_the_training_files_columns(lab):
    test = pd.DataFrame({"label": ["a", "c"], "colour": ["white", "blue"], "height": [9, None]})
    _, record = prepared(lab, kind="table", train=PLANTS, test=test)
    split = with_features(outer(lab), False)
    assert split.X_test.tolist() == [[9, 0, 1], [pytest.approx(PLANTS.height.mean()), 0, 0]]
    assert "1 rows of the test file have a class that training lacks" in record["warnings"][0]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (PLANTS.drop(columns="height"), "test.csv needs one column 'height'"),
        (PLANTS.assign(height="tall"), "test.csv, line 2, column 'height': 'tall' is not a number"),
        (PLANTS.assign(label="A"), "test.csv has no row of the training file's classes"),
    ],
)
def test_a_test_table_that_does_not_fit_is_refused(lab, test, message):
    with pytest.raises(InputError, match=message):
        prepared(lab, kind="table", train=PLANTS, test=test)


def test_per_class_cuts_only_the_training_file(lab):
    data, _ = prepared(lab, **TEXT, train=NOTES, test=NOTES, per_class=5)
    assert data.roles.tolist() == ["train"] * 10 + ["test"] * 12


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "csv"])
def test_a_column_of_vectors_replaces_the_terms(lab, ending):
    vectors = [[n, -1.5] for n in range(12)]
    notes = NOTES.assign(v=vectors)
    prepared(lab, ending, kind="text", vector_column="v", train=notes, test=notes[3:5])
    assert sorted(with_features(outer(lab), False).X_train.tolist()) == vectors
    assert with_features(outer(lab), True).X_test == pytest.approx(normalize(vectors[3:5]))


def test_in_a_table_vectors_stand_beside_the_other_features(lab, monkeypatch):
    stand_in.install(lab.folder / "modules", monkeypatch)
    vectors = list(map(stand_in.vector, NOTES.text))
    rows = zip(PLANTS.height, [0, 1] * 6, vectors, strict=True)
    expected = sorted([height, colour, *vector] for height, colour, vector in rows)
    given, _ = prepared(lab, kind="table", path=PLANTS.assign(v=vectors), vector_column="v")
    with_text = PLANTS.assign(note=NOTES.text)
    made, _ = prepared(lab, kind="table", path=with_text, text_columns="note", encoder="made/up")
    for data in given, made:
        assert (sorted(data.X.tolist()), data.form) == (expected, "poster")
        assert data.categorical.tolist() == [False, True, *[False] * 5]


@pytest.mark.parametrize(
    ("cell", "message"),
    [([1, 2, 3], "has 3 numbers"), (None, "has 0 numbers"), ([1, None], "finite numbers")],
)
def test_a_faulty_vector_is_named_by_its_row(lab, cell, message):
    notes = NOTES.assign(v=[[1, 2]] * 11 + [cell])
    with pytest.raises(InputError, match=f"row 12, column 'v': .*{message}"):
        prepared(lab, "jsonl", kind="text", vector_column="v", path=notes)


def test_an_encoder_replaces_the_terms_and_the_record_has_its_revision(lab, monkeypatch):
    stand_in.install(lab.folder / "modules", monkeypatch)
    _, record = prepared(lab, kind="text", encoder="made/up", train=NOTES, test=NOTES[-1:])
    assert record["encoder"] == {"name": "made/up", "revision": stand_in.COMMIT}
    expected = normalize([stand_in.vector("red jam number 5")])
    assert with_features(outer(lab), True).X_test == pytest.approx(expected)


def drawn(n=60):
    rng = np.random.default_rng(0)
    truth, classes = rng.integers(3, size=n), np.array(list("abc"))
    beliefs = rng.integers(1, 6, (n, 3)) + 2 * np.eye(3)[truth]  # with ties
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    return Predictions(classes[truth], classes[beliefs.argmax(axis=1)], 0, classes, beliefs)


@pytest.mark.parametrize(
    "name", ["accuracy", "balanced_accuracy", "macro_f1", "log_loss", "roc_auc"]
)
def test_a_measures_rows_have_its_value_as_their_mean(name):
    measure = measures.parse(name, "classify")
    assert measure.by_row(drawn()).mean() == pytest.approx(measure.of(drawn()).item())


def test_the_rows_of_macro_f1_have_the_jackknifes_variance():
    found, n = drawn(), 60
    pairs = ((np.delete(found.truth, i), np.delete(found.predicted, i)) for i in range(n))
    without = [f1_score(*pair, average="macro") for pair in pairs]
    rows = measures.parse("macro_f1", "classify").by_row(found)
    assert rows.var(ddof=1) / n == pytest.approx((n - 1) * np.var(without))


def test_the_rows_of_roc_auc_have_delongs_variance():
    rng = np.random.default_rng(0)
    is_b = np.arange(50) < 20
    belief = rng.integers(5, size=50) + is_b
    truth, classes = np.where(is_b, "b", "a"), np.array(["a", "b"])
    found = Predictions(truth, truth, 0, classes, np.c_[-belief, belief])
    right = (1 + np.sign(belief[is_b, None] - belief[~is_b])) / 2
    expected = right.mean(axis=1).var() / 20 + right.mean(axis=0).var() / 30
    assert measures.parse("roc_auc", "classify").by_row(found).var() / 50 == pytest.approx(expected)


@pytest.mark.parametrize(
    ("source", "sizes"),
    [("r8", (5485, 2189, 8)), ("mr", (7108, 3554, 2)), ("banking77", (10003, 3080, 77))],
)
def test_the_corpora_are_as_published(lab, real_file, source, sizes):
    prepared(lab, **TEXT, source=source, path=str(real_file(source)), language="none")
    split = outer(lab)
    assert (len(split.y_train), len(split.y_test), len(set(split.y_test))) == sizes


def test_a_corpus_with_other_content_is_refused(tmp_path):
    (file := tmp_path / "test.txt").write_text("earn\tprofits rose\n")
    with pytest.raises(InputError, match=r"not that of the published r8/test\.txt"):
        corpora.content("r8", "test.txt", file)
