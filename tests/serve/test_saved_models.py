import io
import json
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import served
from lab import RELEASED
from pandas.testing import assert_frame_equal
from scipy import sparse

import knnlab
from knnlab.core.built_in import RECOMMENDER_CLASSES
from knnlab.core.errors import InputError

RATINGS = served.generated_ratings()
VERSION_1 = RELEASED / "saved_models/1"  # of generated ratings; never saved again


def test_every_model_gives_the_same_answers_in_another_process(tmp_path):
    expected = served.save_all(tmp_path)
    assert set(expected) == set(RECOMMENDER_CLASSES)
    script = (
        "import json, served, sys; from knnlab.recommend.base import Recommender; "
        "del Recommender.fit; print(json.dumps(served.load_all(sys.argv[1])))"
    )
    command = [sys.executable, "-c", script, tmp_path]
    assert (
        json.loads(subprocess.check_output(command, cwd=Path(served.__file__).parent)) == expected
    )


@pytest.mark.parametrize("folder", sorted(VERSION_1.parent.iterdir()), ids=lambda f: f.name)
def test_files_of_each_format_give_the_answers_that_they_gave(folder):
    expected, found = (
        json.loads((folder / "answers.json").read_text()),
        served.load_all(folder),
    )
    assert found.keys() == expected.keys()
    for name in expected:
        for ours, theirs in zip(found[name], expected[name], strict=True):
            ours, theirs = pd.json_normalize(ours), pd.json_normalize(theirs)
            assert_frame_equal(ours, theirs, check_like=True, rtol=1e-4, atol=1e-5, obj=name)


@pytest.mark.parametrize(
    "ids",
    [
        [7, 2**63 - 1, -3],
        ["007", "7", "=é\n\"'"],
        [1.0, 2.5, 1e9],
        [7, "seven", 7.5],
        [uuid.UUID(int=n) for n in range(3)],
        pd.Categorical(["c", "a", "b"]),
        pd.array([3, 1, 2], "UInt8"),
    ],
)
def test_ids_keep_their_types(ids, tmp_path):
    ids = pd.Series(ids)
    frame = pd.DataFrame({"user": ids[[0, 1, 1, 2]].array, "item": ids[[0, 0, 1, 2]].array})
    fitted = knnlab.fit(frame)
    fitted.save(tmp_path / "m")
    loaded = knnlab.load(tmp_path / "m")
    for found in loaded.users, loaded.items:
        assert {(type(one), one) for one in found} == {(type(one), one) for one in ids.tolist()}
    assert_frame_equal(loaded.recommend(explain=True), fitted.recommend(explain=True))
    assert loaded.recommend(ids[0]).item[0] == ids[1]
    assert loaded.account == fitted.account


class Louder(knnlab.KUNN):
    def scores(self, users):
        return 2 * super().scores(users)


@pytest.mark.parametrize(
    ("ratings", "model", "message"),
    [
        (RATINGS, served.Counts(), "Counts cannot be saved: loading runs no code"),
        (RATINGS, Louder(), "Louder cannot be saved"),
        (RATINGS, type("KUNN", (knnlab.KUNN,), {})(), "KUNN cannot be saved"),
        (RATINGS.assign(user=pd.to_datetime(RATINGS.user, unit="D")), None, r"astype\(str\)"),
    ],
)
def test_what_could_not_be_loaded_is_not_saved(ratings, model, message, tmp_path):
    with pytest.raises(InputError, match=message):
        knnlab.fit(ratings, model).save(tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError("No space left on device")

    (tmp_path / "m").write_text("the old model")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        knnlab.fit(RATINGS).save(tmp_path / "m", force=True)
    assert [path.read_text() for path in tmp_path.glob("[!.]*")] == ["the old model"]
    assert not list(tmp_path.glob(".partial*"))


@pytest.mark.parametrize("model", served.EVERY_MODEL, ids=lambda model: type(model).__name__)
def test_a_file_of_format_2_is_updated_as_a_fresh_fit_would_be(model, tmp_path):
    more = pd.DataFrame({"user": [7], "item": ["sku-20"], "rating": [5]})
    old = knnlab.load(VERSION_1.with_name("2") / f"{type(model).__name__}.knnlab")
    old.update(more, quiet=True).save(tmp_path / "m")
    options = {"item_table": served.ITEMS, "tag_columns": "tags", "ordered": True}
    options = options | {"combine": "max"} if hasattr(model, "needs") else {}
    fresh = knnlab.fit(pd.concat([RATINGS, more]), model, names={"sku-03": "Thé vert"}, **options)
    assert served.answers(knnlab.load(tmp_path / "m")) == served.answers(fresh)


def test_format_2_gains_the_record_of_how_its_rows_were_read():
    old = knnlab.load(VERSION_1.with_name("2") / "KUNN.knnlab")
    more = pd.DataFrame({"customer": [9], "user": [7], "item": ["sku-20"], "rating": [5]})
    assert old.update(more, quiet=True).users == [7, *old.users]
    with pytest.raises(InputError, match="rating 9 is on another scale"):
        old.update(more.assign(rating=9))


def members(model="KUNN", version="1"):
    with zipfile.ZipFile(VERSION_1.with_name(version) / f"{model}.knnlab") as file:
        return {name: file.read(name) for name in file.namelist()}


def packed(path, contents, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in contents.items():
            file.writestr(name, content)
    return path


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def test_cut_changed_and_foreign_files_are_refused(tmp_path):
    whole, path = (VERSION_1 / "KUNN.knnlab").read_bytes(), tmp_path / "m"
    at = whole.index(b"sku-07")
    cases = [(whole[:size], "cut short") for size in range(64, len(whole), 499)]
    cases += [(whole[:-1], "cut short"), (whole[:at] + b"X" + whole[at + 1 :], "CRC")]
    cases += [(text, "not a model saved by") for text in (b"", b"user,item\n", b"\x80\x04K\x01.")]
    for content, message in cases:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            knnlab.load(path)
    with pytest.raises(InputError, match="packed anew"):
        knnlab.load(packed(path, members(), zipfile.ZIP_DEFLATED))
    with pytest.raises(InputError, match="no file"):
        knnlab.load(tmp_path / "missing")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 4, "users": None}, "version 4.*Upgrade knnlab"),
        ({"format": "another program's"}, "not a model saved by knnlab"),
        ({"model": "own.py:Model"}, "does not have"),
        ({"model": "load"}, "does not have"),
        ({"model": "EASE", "parameters": {}}, "damaged"),
        ({"parameters": {"k_users": -1}}, "k_users is not valid"),
        ({"users": [1, 2]}, "differ in size"),
        ({"users": [1] * 30}, "two users have one id"),
        ({"items": [[1]] * 24}, "items is not valid"),
        ({"names": ["tea"]}, "damaged"),
    ],
)
def test_a_newer_or_edited_description_is_refused(changes, message, tmp_path):
    contents = members()
    contents["model.json"] = json.dumps(json.loads(contents["model.json"]) | changes)
    with pytest.raises(InputError, match=message):
        knnlab.load(packed(tmp_path / "m", contents))


def spoilt(name, array):
    """Forms of one array that a kernel could not safely read."""
    yield npy(np.array([{}], object))
    yield npy(array)[:-1]
    if array.ndim and len(array):
        yield npy(array[:-1])
    if (
        name.endswith((".indices.npy", ".indptr.npy", ".shape.npy", "/user.npy", "/item.npy"))
        and array.size
    ):
        for value in -1, 10**6:
            yield npy(np.append(array[:-1], value).astype(array.dtype))
            yield npy(np.append(value, array[1:]).astype(array.dtype))
        yield npy(array + 0.5)
    if array.dtype.kind == "f" and array.size:
        yield npy(array * np.nan)


@pytest.mark.parametrize("saved", [["KUNN"], ["EASE"], ["WRMF"], ["SequenceKNN", "2"]])
def test_any_array_that_is_missing_or_out_of_range_is_refused(saved, tmp_path):
    contents, accepted = members(*saved), []
    knnlab.load(packed(tmp_path / "m", contents))
    for name in list(contents)[1:]:
        without = {key: value for key, value in contents.items() if key != name}
        forms = spoilt(name, np.load(io.BytesIO(contents[name])))
        for case, changed in enumerate([without, *(contents | {name: form} for form in forms)]):
            try:
                knnlab.load(packed(tmp_path / "m", changed))
                accepted.append((name, case))
            except InputError as error:
                assert "damaged" in str(error)
    assert not accepted


def test_weights_that_fit_each_other_but_not_a_new_history_are_refused(tmp_path):
    contents = members("LearnedKNN")
    for name, shape in ("P", (30, 1)), ("B", (1, 24)):
        empty = sparse.csr_array(shape, dtype=np.float32)
        for part in "data", "indices", "indptr", "shape":
            contents[f"state/{name}.{part}.npy"] = npy(np.asarray(getattr(empty, part)))
    with pytest.raises(InputError, match="damaged"):
        knnlab.load(packed(tmp_path / "m", contents))
