"""From labelled rows to a saved classifier, and from new rows to classes with reasons."""

import json
import shutil
import zipfile
from pathlib import Path

import classified
import numpy as np
import pandas as pd
import pytest
import served
import stand_in
from classified import NEW_PLANTS, NEW_TEXTS, plants, tickets
from lab import CASES, RELEASED
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import knnlab
from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.data.prepare import classes
from knnlab.data.prepare.account import Account
from knnlab.data.prepare.encoder import with_vectors
from knnlab.data.settings import parse
from knnlab.evaluate.classifiers import with_features
from knnlab.evaluate.stored import RowSplit

FROZEN = RELEASED / "saved_classifiers/1"  # of invented data; never saved again
COMMON = "no known word, so the most common class"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tickets().to_csv("tickets.csv", index=False)
    plants().to_csv("plants.csv", index=False)
    pd.DataFrame({"body": NEW_TEXTS}).to_csv("new.csv", index=False)


def run(command):
    main(command.split())


def written(text, name="rows.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.parametrize("model", ["learned_knn", knnlab.KernelKNNClassifier(15)], ids=str)
def test_in_a_table_of_few_categories_each_gets_its_usual_class(model):
    labels = ["no"] * 200 + ["yes"] * 600 + ["no"] * 600 + ["yes"] * 200
    table = pd.DataFrame({"colour": ["red"] * 800 + ["blue"] * 800, "label": labels})
    fitted = knnlab.fit_classifier(table, model=model, label_column="label", quiet=True)
    found = fitted.predict(pd.DataFrame({"colour": ["red", "blue"]}))
    assert found.predicted.tolist() == ["yes", "no"]
    assert_allclose(found.share, 0.75, atol=0.07)


def with_vector(frame):
    return frame.assign(vector=[str(stand_in.vector(text)) for text in frame.body])


def with_note(frame):
    return frame.assign(note=tickets(len(frame)).body)


TEXT = {"kind": "text", "label_column": "team", "stop_words": "sklearn"}
ENCODER = {"encoder": "made/up"}


@pytest.mark.parametrize("model", [knnlab.LearnedKNNClassifier(), knnlab.KernelKNNClassifier(5)])
@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (tickets, TEXT | {"term_weights": "log"}),
        (tickets, TEXT | {"term_weights": "poster", "per_class": 8, "language": "none"}),
        (tickets, TEXT | ENCODER),
        (lambda **k: with_vector(tickets(**k)), TEXT | {"vector_column": "vector"}),
        (plants, {"kind": "table"}),
        (lambda **k: with_note(plants(**k)), {"kind": "table", "text_columns": ["note"]} | ENCODER),
    ],
)
def test_a_saved_classifier_answers_as_in_a_study(make, settings, model, tmp_path, monkeypatch):
    stand_in.install(tmp_path / "modules", monkeypatch)
    files = {"train": "train.csv", "test": "test.csv"}
    for seed, file in enumerate(files.values()):
        make(seed=seed).to_csv(file, index=False)
    data = getattr(classes, settings["kind"])(parse(settings | files), files, Account("d"))
    data = with_vectors(data, "made/up") if "encoder" in settings else data
    split = RowSplit(data, *(np.flatnonzero(data.roles == role) for role in files))
    split = with_features(split.holdout(), standardised=True)
    shares = model.fit(split.X_train, split.y_train).predict_proba(split.X_test)
    expected = sorted(zip(model.predict(split.X_test), shares.max(axis=1), strict=True))

    knnlab.fit_classifier("train.csv", model, **settings).save("m.knnlab")
    found = knnlab.load("m.knnlab").predict("test.csv").sort_values(["predicted", "share"])
    assert found.predicted.tolist() == [name for name, _ in expected]
    assert_allclose(found.share, [share for _, share in expected])


def test_reasons_are_the_weightiest_training_rows():
    frame = tickets()
    fitted = knnlab.fit_classifier(frame, knnlab.KernelKNNClassifier(4, "gaussian"))
    found = fitted.predict([frame.body[7]], explain=True)
    assert found.columns.tolist() == ["row", "predicted", "share", "because"]
    [because] = found.because
    weights = [reason["weight"] for reason in because]
    assert because[0]["row"] == 8 and weights == sorted(weights, reverse=True)
    for reason in because:
        row = frame.iloc[reason["row"] - 1]
        assert (reason["class"], reason["text"]) == (row.team, row.body)
    own = sum(reason["weight"] for reason in because if reason["class"] == found.predicted[0])
    assert found.share[0] == pytest.approx(own / sum(weights))


def test_a_document_with_no_known_word_is_marked_and_gets_the_most_common_class(capsys):
    run("fit tickets.csv --kind text --output m.knnlab")
    found = knnlab.load("m.knnlab").predict(["Bonjour", "", None, "PIN"], explain=True)
    assert found.predicted.tolist() == ["loans", "loans", "loans", "cards"]
    assert found.share.isna().tolist() == [not b for b in found.because] == [True] * 3 + [False]
    run("predict m.knnlab new.csv --explain")
    assert f"3. loans  {COMMON}" in capsys.readouterr().out


def test_each_kind_of_output_holds_the_same_predictions():
    run("fit tickets.csv --model learned_knn --output m.knnlab")
    expected = knnlab.load("m.knnlab").predict(NEW_TEXTS, explain=True)
    for name in ["o.csv", "o.jsonl", "o.parquet"] * 2:
        run(f"predict m.knnlab new.csv --explain --output {name}")
    for found in pd.read_json("o.jsonl", lines=True), pd.read_parquet("o.parquet"):
        assert_frame_equal(found.assign(because=found.because.map(list)), expected)
    found, first = pd.read_csv("o.csv"), expected.because[0][0]
    assert_frame_equal(found.iloc[:, :3], expected.iloc[:, :3])
    assert found.because[0].startswith(f"row {first['row']} (cards, weight ")
    assert first["text"] in found.because[0] and found.because[2] == COMMON


def test_a_class_that_a_spreadsheet_would_run_stays_text():
    fitted = knnlab.fit_classifier(tickets().replace({"cards": "=1+1"}))
    assert fitted.predict(["PIN"], output="o.csv").predicted[0] == "=1+1"
    assert pd.read_csv("o.csv").predicted[0] == "'=1+1"


def test_a_frames_classes_keep_their_type_and_its_rows_their_index():
    frame = pd.DataFrame({0: tickets().body, 1: (tickets().team == "cards") * 10 + 2})
    knnlab.fit_classifier(frame, text_column=0, label_column=1).save("m.knnlab")
    found = knnlab.load("m.knnlab").predict(pd.DataFrame({0: ["PIN", "loan"]}, index=["x", "y"]))
    assert found.predicted.to_dict() == {"x": 12, "y": 2}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Body\n{0}\n\n{1}\n{2}\n", {}),
        ('New tickets\n\nbody\n"{0}\n"\n{1}\n{2}\n', {}),
        ('body,,\n"{0}",,\n{1},,\n{2},,\n', {}),
        ("New tickets;\nid;BODY\n1;{0}\n;\n2;{1}\n3;{2}\n", {}),
        ("id\tmessage\n1\t{0}\n2\t{1}\n3\t{2}\n", {"text_column": "message"}),
        ("{0}\n{1}\n{2}", {"header": False}),
    ],
)
def test_new_texts_can_be_saved_in_any_way(text, options):
    fitted = knnlab.fit_classifier("tickets.csv")
    found = fitted.predict(written(text.format(*NEW_TEXTS)), **options)
    assert_frame_equal(found, fitted.predict(NEW_TEXTS))


@pytest.mark.parametrize(
    "text",
    ["{0}\n{1}\n", "fine\t{0}\n?\t{1}\n", 'id,text\n1,"{0}"\n2,"{1}"\n', "Message\n{0}\n{1}\n"],
)
def test_texts_for_a_classifier_whose_file_had_no_header(text):
    fitted, texts = knnlab.fit_classifier(CASES / "messages.tsv"), ["Free prize, you", "Lunch, now"]
    found = fitted.predict(written(text.format(*texts)))
    assert found.predicted.tolist() == ["junk", "fine"]
    assert_frame_equal(found, fitted.predict(texts))


def test_a_table_is_not_taken_for_lines_of_text():
    fitted, new = knnlab.fit_classifier(CASES / "posts"), written("id,note\n1,rose\n2,tyre\n")
    with pytest.raises(InputError, match="splits into 2 columns"):
        fitted.predict(new)
    for column in "note", 2:
        assert fitted.predict(new, text_column=column).predicted.tolist() == ["garden", "motor"]
    assert len(fitted.predict(new, header=False)) == 3


def test_documents_in_folders_are_known_by_their_files():
    run(f"fit {CASES}/posts --output m.knnlab")
    found = knnlab.load("m.knnlab").predict(CASES / "posts/motor", explain=True)
    assert (found.row[0], {*found.predicted}) == ("100", {"motor"})
    assert found.because[0][0]["row"].startswith("motor/")


def test_a_missing_column_is_refused_by_name():
    with pytest.raises(InputError, match="column 'colour'"):
        knnlab.fit_classifier("plants.csv").predict(NEW_PLANTS[["height"]])
    for text in "id,note\n1,card\n", "card\tPIN\nloan\n":
        with pytest.raises(InputError, match="no column 'body'"):
            knnlab.fit_classifier("tickets.csv").predict(written(text))


def test_new_rows_are_read_as_the_training_file_was():
    plants().to_csv("german.csv", sep=";", decimal=",", index=False)
    run("fit german.csv --kind table --output m.knnlab")
    fitted = knnlab.load("m.knnlab")
    expected = knnlab.fit_classifier(plants()).predict(NEW_PLANTS, explain=True)
    assert expected.predicted.tolist()[:2] == ["rose", "oak"]
    # Alone, this file would leave open whether 1,250 is more than a thousand.
    new = written("COLOUR;more;Height\nRed;x;1,250\ngreen;x;3,500\ngreen;x;\n")
    assert_frame_equal(fitted.predict(new, explain=True), expected)
    assert_frame_equal(fitted.predict(NEW_PLANTS, explain=True), expected)
    NEW_PLANTS.to_csv(new, index=False)
    with pytest.raises(InputError, match=r"line 2, column 'height'.*`decimal`"):
        fitted.predict(new)
    assert_frame_equal(fitted.predict(new, explain=True, decimal="."), expected)
    with pytest.warns(UserWarning, match="column 'colour'.*'blue'"):
        assert fitted.predict(written("height;colour\n4;blue\n")).predicted[0] == "oak"


def test_a_row_of_totals_is_refused_and_classes_that_look_alike_are_pointed_out():
    fitted, new = knnlab.fit_classifier(plants()), written("colour,height\nred.,1\nTotal,1\n")
    with pytest.raises(InputError, match="`ignore_lines`"):
        fitted.predict(new)
    assert fitted.predict(new, ignore_lines=[3]).predicted.tolist() == ["rose"]
    slipped = tickets()
    slipped.loc[0, "team"] = "cards."
    with pytest.warns(UserWarning, match="2 classes count as different"):
        knnlab.fit_classifier(slipped)


def test_columns_without_names_are_taken_by_position():
    columns = ["class", "height", "colour"]
    plants()[columns].to_csv("bare.csv", index=False, header=False)
    fitted = knnlab.fit_classifier("bare.csv", label_column=1)
    expected = knnlab.fit_classifier("plants.csv").predict(NEW_PLANTS[:2])
    for text in "1.25,red\n3.5,green\n", "?,1.25,red\n?,3.5,green\n":
        assert_frame_equal(fitted.predict(written(text)), expected)
    with pytest.raises(InputError, match="need its 3 columns"):
        fitted.predict(written("1,2,3,red\n"))


@pytest.mark.parametrize("rows", ["", "body\n", "id,body\n", [], pd.DataFrame({"body": []})])
def test_no_rows_give_no_predictions(rows):
    rows = written(rows) if isinstance(rows, str) else rows
    assert knnlab.fit_classifier(tickets()).predict(rows, output="o.csv").empty
    assert Path("o.csv").read_text() == "row,predicted,share\n"


def test_the_saved_file_is_private_and_holds_only_what_is_used():
    run("fit tickets.csv --kind text --output m.knnlab")
    assert Path("m.knnlab").stat().st_mode & 0o777 == 0o600
    content = Path("m.knnlab").read_bytes()
    assert b"secret" not in content and b"sender" not in content
    with zipfile.ZipFile("m.knnlab") as file:
        first, *others = file.namelist()
        assert json.loads(file.read(first))["format_version"] == 1
        assert {np.load(file.open(name)).dtype.kind for name in others} == {"i", "f"}


def test_an_encoder_is_held_to_its_revision(tmp_path, monkeypatch):
    stand_in.install(tmp_path / "modules", monkeypatch)
    Path("encoder").mkdir()
    written("one", "encoder/weights")
    run("fit tickets.csv --kind text --encoder encoder --output m.knnlab")
    monkeypatch.chdir("modules")
    assert knnlab.load("../m.knnlab").predict(["PIN", " "]).share.isna().tolist() == [False, True]
    written("two", "../encoder/weights")
    with pytest.raises(InputError, match="has the revision"):
        knnlab.load("../m.knnlab").predict(["PIN"])


@pytest.mark.parametrize("name", ["text", "table"])
def test_files_of_format_1_give_the_answers_that_they_gave(name):
    expected = json.loads((FROZEN / "answers.json").read_text())[name]
    found = classified.answers(knnlab.load(FROZEN / f"{name}.knnlab"), name)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.pop("because") == [pytest.approx(one) for one in theirs.pop("because")]
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.update(format_version=2), "Upgrade knnlab"),
        (lambda saved: saved.update(model="os.system"), "damaged"),
        (lambda saved: saved["classes"].pop(), "damaged"),
        (lambda saved: saved["rows"].pop(), "damaged"),
        (lambda saved: saved["reading"]["vocabulary"].pop(), "damaged"),
        (lambda saved: saved["reading"].update(texts=[9]), "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(change, message):
    with zipfile.ZipFile(FROZEN / "text.knnlab") as old, zipfile.ZipFile("m.knnlab", "w") as new:
        first, *others = old.namelist()
        change(saved := json.loads(old.read(first)))
        new.writestr(first, json.dumps(saved))
        for name in others:
            new.writestr(name, old.read(name))
    with pytest.raises(InputError, match=message):
        knnlab.load("m.knnlab")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("recommend c.knnlab --user 1", "is a classifier.*knnlab predict"),
        ("similar c.knnlab --item 1", "is a classifier"),
        ("update c.knnlab tickets.csv", "is a classifier"),
        ("recommend tickets.csv --model learned_knn --user 1", "is a classifier"),
        ("predict r.knnlab new.csv", "is a recommender.*knnlab recommend"),
        ("predict new.csv c.knnlab", "not a classifier"),
        ("predict c.knnlab absent.csv", "absent.csv"),
        ("predict c.knnlab new.csv --output new.csv --force", "would overwrite"),
        ("predict c.knnlab new.csv --output c.knnlab --force", "would overwrite"),
        ("predict c.knnlab new.csv --output tickets.csv", "--force"),
        ("fit tickets.csv --kind text --output r.knnlab", "--force"),
        ("fit ratings.csv --output c.knnlab", "--force"),
        ("fit tickets.csv --kind text --output tickets.csv --force", "would overwrite"),
        ("fit tickets.csv --kind text --model kunn --output m", "is a recommender"),
        ("fit tickets.csv --kind text --model svm --output m", "Only learned_knn and kernel_knn"),
        ("fit tickets.csv --kind text --param gamma=0 --output m", "gamma must"),
        ("fit plants.csv --model kernel_knn --param metric=no --output m", "metric"),
        ("fit tickets.csv --kind text --like-from 3 --output m", "--like-from"),
        ("fit plants.csv --output m", "set --kind to text or table"),
        ("fit tickets.csv --kind text --tune --output m", "A study chooses"),
        ("fit tickets.csv --kind ratings --label-column team --output m", "text or table"),
        ("fit plants.csv --kind table --language none --output m", "--language is not for"),
    ],
)
def test_a_mistaken_command_says_why_and_changes_nothing(command, message):
    shutil.copy(FROZEN / "text.knnlab", "c.knnlab")
    shutil.copy(RELEASED / "saved_models/2/Popularity.knnlab", "r.knnlab")
    served.generated_ratings().to_csv("ratings.csv", index=False)
    before = {path: path.read_bytes() for path in Path().glob("[!.]*")}
    with pytest.raises(SystemExit, match=message):
        run(command)
    assert {path: path.read_bytes() for path in Path().glob("[!.]*")} == before
    if message == "--force":
        run(f"{command} --force")
        assert Path(command.split()[-1]).read_bytes() not in before.values()


@pytest.mark.parametrize("rows", ["Where is my card?", [1, 2], {"body": "card"}, 3])
def test_what_is_no_list_of_texts_is_refused(rows):
    with pytest.raises(InputError, match="list"):
        knnlab.load(FROZEN / "text.knnlab").predict(rows)
