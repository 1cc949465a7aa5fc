"""What the search of an anonymous archive finds, and what it lets pass."""

import platform
import subprocess

import pytest

from knnlab.core.errors import InputError
from knnlab.publish import anonymity, citation

CITED = b"""
repository-code: https://forge.example/weavers/damping
authors:
  - {given-names: Zo\xc3\xab K., family-names: Quillfeather,
     email: zq@mill.example, affiliation: Old Mill}
  - name: The knnlab authors
"""
SOURCE = {
    "vendor/knnlab/src/knnlab/plan.py": b"root = 1",
    "vendor/knnlab/README.md": b"Zoe Quillfeather",
}


@pytest.fixture
def search(tmp_path, monkeypatch):
    monkeypatch.setenv("USER", "zquill")
    monkeypatch.setattr(platform, "node", lambda: "gpu7.mill.example")
    commands = (
        "init -q",
        "config user.name root",
        "remote add up https://key@hub.example/loom/x.git",
    )
    for command in commands:
        subprocess.run(["git", "-C", tmp_path, *command.split()], check=True)
    (tmp_path / "study").mkdir()
    cited = citation.read(CITED)
    return lambda files: anonymity.require_anonymous(SOURCE | files, cited, tmp_path / "study")


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("Copyright Zoë K. Quillfeather", "an author's name"),
        ("by zoe\n# quillfeather", "an author's name"),
        ("author = {Quillfeather, Zoë}", "an author's name"),
        ("ZQ@mill.example", "an author's address"),
        ("git clone git@hub.example:loom/other.git", "the address of the study"),
        ("See forge.example/weavers.", "the address of the study"),
        ("open('/scratch/zquill/x')", "your user name"),
        ("ssh gpu7.mill.example", "the name of this host"),
    ],
)
def test_what_identifies_an_author_is_refused_with_its_line(search, text, what):
    with pytest.raises(InputError, match=f"mine.py, line 2: {what}"):
        search({"mine.py": f"import numpy\n{text}\n".encode()})


def test_names_of_files_and_binary_files_are_searched(search):
    with pytest.raises(InputError, match=r"(?s)the file zoe_quillfeather\.py.*w\.bin: your user"):
        search({"zoe_quillfeather.py": b"", "zz/w.bin": b"\0\xff/home/zquill/"})


def test_what_may_be_innocent_is_packed(search):
    text = b"root, by The knnlab authors\nAs in Quillfeather et al.\nzquills"
    assert search({"mine.py": text}) == [
        "mine.py, line 2: an author's family name may identify you.",
        "vendor/knnlab/README.md, line 1: an author's name may identify you.",
    ]
