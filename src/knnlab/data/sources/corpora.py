"""Labelled text with a published split: its authors' formats, and what each file must hold."""

import csv
from collections.abc import Mapping
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.data.datasets import Corpus, fingerprint
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.published import parsed

PINS = {
    "r8/train.txt": "42edb9a213000282ba0cca798d1b5876",
    "r8/test.txt": "1ef7c392e445b102860c0d465962860c",
    "mr/text_train.txt": "1954b120628aae9374b26101b0b34a59",
    "mr/label_train.txt": "ecae5c3badab4cbd195ae2fd1e056c58",
    "mr/text_test.txt": "260edb954217d1843c55f33a10a97dfb",
    "mr/label_test.txt": "d827a3b1727da9973f5e98777d77516a",
    "banking77/train.csv": "69506ba92caf68ec8b3ccaf88b2a7058",
    "banking77/test.csv": "830d0ed52fdae6d8fc341d0cfea5a2de",
}


def content(source: str, part: str, path: Path) -> list[list[str]]:
    """The file's rows, if they are the published ones."""
    rows = parsed(READERS[source], path, source)
    if fingerprint(rows)[:32] != PINS[f"{source}/{part}"]:
        raise InputError(f"the content of {path} is not that of the published {source}/{part}.")
    return rows


def load(source: str, files: Mapping[str, str]) -> dict[str, Corpus]:
    """The training and the test documents."""
    [fold] = SOURCES[source].folds
    rows = {role: content(source, part, Path(files[f"{role}1"])) for role, part in fold.items()}
    corpora = {}
    for role in "train", "test":
        if labels := rows.get(f"{role}_labels"):
            rows[role] = [label + text for label, text in zip(labels, rows[role], strict=True)]
        corpora[role] = Corpus([(label, text) for label, text in rows[role]])
    return corpora


def _lines(path: Path) -> list[str]:
    """As bytes, because `str.splitlines` takes MR's ellipsis for the end of a line."""
    return [line.decode("cp1252") for line in path.read_bytes().splitlines()]


def _banking77(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as file:
        return [[row["category"], row["text"]] for row in csv.DictReader(file)]


READERS = {
    "r8": lambda path: [line.split("\t", 1) for line in _lines(path)],
    "mr": lambda path: [[line] for line in _lines(path)],
    "banking77": _banking77,
}
