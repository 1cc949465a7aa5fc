"""Texts become vectors, by a stand-in for sentence-transformers."""

import sys

import pytest
import stand_in

from knnlab.core.errors import InputError
from knnlab.data.prepare.encoder import encode, revision_of


@pytest.fixture(autouse=True)
def _stand_in(tmp_path, monkeypatch):
    stand_in.install(tmp_path / "modules", monkeypatch)


def test_each_text_gets_its_vector_from_the_commit_that_is_recorded():
    texts = ["tea", "a banana", "tea", ""]
    assert encode(texts, "made/up").tolist() == list(map(stand_in.vector, texts))
    assert revision_of("made/up") == stand_in.COMMIT


def test_a_folders_revision_follows_its_files(tmp_path):
    (folder := tmp_path / "model").mkdir()
    (folder / "weights").write_text("1")
    first = revision_of(str(folder))
    (folder / ".lock").write_text("")
    assert encode(["tea"], str(folder), first).tolist() == [stand_in.vector("tea")]
    (folder / "weights").write_text("2")
    with pytest.raises(InputError, match=f"and not {first}"):
        encode(["tea"], str(folder), first)


def test_a_model_that_cannot_be_downloaded_is_named_with_the_remedy():
    with pytest.raises(InputError, match=r"(?s)no/such could not .*404.*`encoder` to its folder"):
        encode(["tea"], "no/such")


@pytest.mark.parametrize("module", stand_in.MODULES)
def test_without_the_extra_the_message_says_how_to_install_it(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install 'knnlab\[encoders\]'"):
        encode(["tea"], "made/up")
