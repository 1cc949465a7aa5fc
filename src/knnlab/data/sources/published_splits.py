"""The published splits: their authors' formats, and the pairs that each file must hold."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, RatingRows, fingerprint
from knnlab.data.sources.published import parsed

PAIRS = {
    "movielens_folds/0/train.tsv": "92567959fe87f9562b1376800967d0e9",
    "movielens_folds/0/test.tsv": "829fa56ea6ce355c0bd595f1304d32fb",
    "movielens_folds/1/train.tsv": "2e69cbb53eb8f9841a89b26d8aacd96b",
    "movielens_folds/1/test.tsv": "316dd8f8178e11ee51df61d20c5e9963",
    "movielens_folds/2/train.tsv": "281751c2c55dea1f1887f3850c206c42",
    "movielens_folds/2/test.tsv": "7225cbea403070460bdaa23f98d23fbc",
    "movielens_folds/3/train.tsv": "79b1293b77922a0dc0f43c6e4e4734fa",
    "movielens_folds/3/test.tsv": "7e926bae6f2e1f706be36a115771e1d4",
    "movielens_folds/4/train.tsv": "4eed55c102cefcafd087965c15965a1f",
    "movielens_folds/4/test.tsv": "fd3bf29d2d19d8cec9ece7492a446425",
    "epinions/0/train.tsv": "488976c540c6ec19f62b2f69cbcf6e88",
    "epinions/0/test.tsv": "3865456a80e6df1aaedc985f2290f47c",
    "epinions/1/train.tsv": "2468bd0933aa9630260a4c9b2cbc38fa",
    "epinions/1/test.tsv": "6c51f818325e9c036125b6344d3924b4",
    "epinions/2/train.tsv": "54e46c2cc0b793e507e0ff620a7da5b6",
    "epinions/2/test.tsv": "3c86986ce95e579e1aacdca3a9573768",
    "epinions/3/train.tsv": "9be39b24e762cb915670212cc93bd5fe",
    "epinions/3/test.tsv": "7559634ad8e68654ba50948684ceb4cb",
    "epinions/4/train.tsv": "54ed7fc4afc3c51964ffccaf4e011d24",
    "epinions/4/test.tsv": "9ed87525b5ade246855ea6f26687d92f",
    "gowalla/train.txt": "255e30f193909d7d6aa8dee3ca46e28e",
    "gowalla/test.txt": "14aa4a7bffe3f4e13069e27fccd9151e",
    "allrecipes/train.tsv": "ae7f7b6e6cece1a3bbb13a8e5a5f7ccb",
    "allrecipes/validation.tsv": "c812d754cd81edd77e997454e1cb3bb1",
    "allrecipes/test.tsv": "c6396da91f1b4adb4e527b0c65ab84d2",
    "citeulike/cf-train-10-users.dat": "abde30af08b41492dcff89030365d2ab",
    "citeulike/cf-test-10-users.dat": "cd97268910d5bf01266eb1a6556f6d41",
}


def _rows(path: Path) -> np.ndarray:
    return np.loadtxt(path, np.int64, usecols=(0, 1), ndmin=2)


def _lists(path: Path, starts_with_count: bool) -> np.ndarray:
    """Where a line starts with a count, its number from 0 is the user."""
    lines = [np.array(line.split(), np.int64) for line in path.read_text().rstrip().splitlines()]
    users = range(len(lines)) if starts_with_count else [line[0] for line in lines]
    items = [line[1:] for line in lines]
    return np.column_stack([np.repeat(users, list(map(len, items))), np.concatenate(items)])


READERS: dict[str, Callable[[Path], np.ndarray]] = {
    "movielens_folds": _rows,
    "epinions": _rows,
    "allrecipes": _rows,
    "gowalla": lambda path: _lists(path, starts_with_count=False),
    "citeulike": lambda path: _lists(path, starts_with_count=True),
}


def pairs_fingerprint(pairs: np.ndarray) -> str:
    ordered = np.sort(pairs[:, 0] * 2**26 + pairs[:, 1])
    return fingerprint(None, ordered[np.diff(ordered, prepend=-1) > 0])[:32]


def is_rebuilt(source: str, part: str) -> bool:
    """Whether the pin comes from a reconstruction, and not from the authors' own file."""
    return source in ("movielens_folds", "gowalla") and Path(part).stem == "train"


def load(source: str, part: str, path: Path) -> tuple[RatingRows, list[str]]:
    """The file's rows, each a preference whatever its rating, and any warning."""
    pairs, warnings = parsed(READERS[source], path, source), []
    if not len(pairs):
        raise InputError(f"{path} has no rows.")
    if pairs_fingerprint(pairs) != PAIRS[f"{source}/{part}"]:
        if not is_rebuilt(source, part):
            raise InputError(f"the content of {path} is not that of the published {source}/{part}.")
        warnings.append(
            f"{source}/{part} has other user–item pairs than knnlab's reconstruction of it, so "
            "results may differ from the reference results."
        )
    return RatingRows(Column.of(pairs[:, 0]), Column.of(pairs[:, 1])), warnings
