"""Labelled text is recognised and read, in a table or in folders."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
import yaml
from lab import CASES

from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.data.prepare import classes
from knnlab.data.prepare.account import Account
from knnlab.data.prepare.sniff import entry_for
from knnlab.data.read.own_classes import read_corpus
from knnlab.data.settings import TextOptions, parse

MESSAGES = [line.split("\t") for line in (CASES / "messages.tsv").read_text().splitlines()]
POSTS = {"garden": 6, "motor": 6}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def classes_in(config):
    [entry] = yaml.safe_load(config.read_text())["datasets"].values()
    files = {"main": str(config.parent / entry["path"])}
    return Counter(classes.text(parse(entry), files, Account("t")).y.tolist())


def messages(header, row):
    lines = [row.format(n=n, label=c, text=t, odd=n % 2) for n, (c, t) in enumerate(MESSAGES)]
    Path("m.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    return "m.csv"


def test_init_takes_messages_for_text(capsys):
    main(["init", "x", "--data", str(CASES / "messages.tsv")])
    assert "as text" in capsys.readouterr().out
    assert classes_in(Path("x/config.yaml")) == {"fine": 10, "junk": 5}


@pytest.mark.parametrize("flags", [[], ["--kind", "text"]])
def test_init_copies_folders_of_text(flags):
    main(["init", "y", "--data", f"{CASES}/posts/", *flags])
    assert classes_in(Path("y/config.yaml")) == POSTS


def test_init_does_not_copy_a_folder_into_itself():
    shutil.copytree(CASES / "posts", "posts")
    with pytest.raises(SystemExit, match="inside"):
        main(["init", "posts/study", "--data", "posts"])
    assert not Path("posts/study").exists()


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("Label,Text", "{label},{text}", {}),
        ("", "{text};{odd}", {"text_column": 1, "label_column": 2}),
        ("", "{n},{label},{text}", {"text_column": 3, "label_column": 2}),
        ("body,team", "{text},{label}", {"label_column": "team"}),
        ("review,stars", "{text},{odd}", {"text_column": "review", "label_column": "stars"}),
        ("customer,body,team", "c{n},{text},{label}", {"label_column": "team"}),
        ("class,句子", "{label},今天的天气真是非常好{n}", {"text_column": "句子"}),
    ],
)
def test_the_columns_of_text_are_found(header, row, columns):
    entry, _ = entry_for([messages(header, row)], {})
    assert entry["kind"] == "text"
    assert {key: value for key, value in entry.items() if key.endswith("_column")} == columns


def test_names_beside_features_and_titles_beside_users_are_no_documents():
    table = messages("name,size,class", "Ann van Dam{n},{n}.5,{label}")
    assert entry_for([table], {})[0]["kind"] == "table"
    assert entry_for([messages("user,movie", "{label},{text}")], {})[0]["kind"] == "ratings"
    with pytest.raises(InputError, match="`item_column`"):
        entry_for([messages("user,title", "{label},{text}")], {"header": True})


def test_of_two_columns_of_classes_the_user_chooses():
    file = messages("body,team,urgent", "{text},{label},{odd}")
    with pytest.raises(SystemExit, match="--label-column to one of the columns 'team', 'urgent'"):
        main(["init", "x", "--data", file])
    main(["init", "x", "--data", file, "--label-column", "urgent"])
    assert classes_in(Path("x/config.yaml")) == {"0": 8, "1": 7}


def test_files_of_any_ending_are_documents_unless_they_are_not_text():
    assert classes_in(CASES / "posts.yaml") == POSTS
    shutil.copytree(CASES / "posts", "posts")
    Path("posts/motor/100").rename("posts/motor/100.eml")
    Path("posts/motor/101").rename("posts/motor/101.txt")
    Path("posts/motor/pictures").mkdir()
    Path("posts/motor/pictures/a.png").write_bytes(b"\x89PNG\0\0")
    Path("posts/motor/desktop.ini").write_text("[.ShellClassInfo]")
    Path("posts/README").write_text("About these posts")
    for location in "posts", shutil.make_archive("posts", "zip", ".", "posts"):
        corpus, account = read_corpus(location, TextOptions())
        assert Counter(label for label, _ in corpus.documents) == POSTS
        assert "1 files that are not text" in account and "1 files beside folders" in account


def test_single_quotes_are_named_and_double_ones_work():
    with pytest.raises(InputError, match="line 1: a value is in single quotes"):
        classes_in(CASES / "single_quotes.yaml")
    shutil.copy(CASES / "single_quotes.yaml", ".")
    Path("single_quotes.csv").write_text(
        (CASES / "single_quotes.csv").read_text().replace("'", '"')
    )
    assert classes_in(Path("single_quotes.yaml")) == POSTS


@pytest.mark.parametrize("header", ["", "kind,words"])
def test_single_quotes_that_cut_every_row_alike_are_not_taken_for_columns(header):
    with pytest.raises(InputError, match="single quotes"):
        entry_for([messages(header, "{label},'Hello, {text}'")], {})
