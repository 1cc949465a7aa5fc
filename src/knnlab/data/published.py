"""Readers for the publishers' own formats."""

import io
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from knnlab.data import files
from knnlab.data.catalogue import SOURCES
from knnlab.data.datasets import Column, Corpus, Rated, Ratings, Table, Words
from knnlab.data.generated import MAKERS
from knnlab.data.local import YAHOO_FILES
from knnlab.errors import InputError


def read(source: str, path: Path) -> Any:
    try:
        with files.reading(path):
            return READERS[source](path)
    except InputError:
        raise
    except (ValueError, LookupError, tarfile.TarError) as error:
        raise InputError(f"{path} is not in the format of {source}: {error}.") from error


def _member(path: Path, name: str) -> bytes:
    return files.read_bytes(f"{path}#{name}", files.MAX_MEGABYTES)[1]


def _triples(content: bytes) -> Rated:
    user, item, rating = np.loadtxt(io.BytesIO(content), int, usecols=(0, 1, 2), ndmin=2).T
    return Rated(Column.of(user), Column.of(item), rating)


def _movielens(path: Path) -> Ratings:
    ratings = Ratings.of(_triples(_member(path, "ratings.dat").replace(b"::", b" ")))
    films = [line.split("::") for line in _member(path, "movies.dat").decode("latin-1").split("\n")]
    ratings.names = {film[0]: film[1] for film in films if film[1:]}
    return ratings


def _coat(path: Path) -> Ratings:
    def rated(name: str) -> Rated:
        matrix = np.loadtxt(io.BytesIO(_member(path, name)))
        users, items = matrix.nonzero()
        return Rated(Column.of(users), Column.of(items), matrix[users, items])

    return Ratings.of(rated("train.ascii"), rated("test.ascii"))


def _yahoo(path: Path) -> Ratings:
    names = [YAHOO_FILES.format(part) for part in ("train", "test")]
    if path.is_dir():
        return Ratings.of(*(_triples((path / name).read_bytes()) for name in names))
    parts, unpacked = {}, 0
    with tarfile.open(path) as archive:
        for member in archive:
            unpacked += member.size
            files.require_size(unpacked, str(path), files.MAX_MEGABYTES)
            name = Path(member.name).name
            if name in names and member.isfile() and (file := archive.extractfile(member)):
                parts[name] = _triples(file.read())
    if missing := [name for name in names if name not in parts]:
        raise InputError(f"{path} lacks {missing[0]}.")
    return Ratings.of(*(parts[name] for name in names))


def _uci(delimiter: str | None, label: int) -> Callable[[Path], Table]:
    def read_table(path: Path) -> Table:
        cells = np.loadtxt(path, str, delimiter=delimiter, ndmin=2)
        return Table(np.delete(cells, label, axis=1).astype(float), cells[:, label])

    return read_table


def _bbc(path: Path) -> Corpus:
    with zipfile.ZipFile(path) as archive:
        articles = [info for info in files.members(archive) if Path(info.filename).stem.isdecimal()]
        files.require_size(sum(info.file_size for info in articles), str(path), files.MAX_MEGABYTES)
        # One article has a Latin-1 pound sign. Only letters are kept, so dropping it loses nothing.
        texts = [archive.read(info).decode(errors="ignore") for info in articles]
    labels = [Path(info.filename).parent.name for info in articles]
    return Corpus(list(zip(labels, texts, strict=True)))


def stop_words(path: Path, language: str = "english") -> Words:
    return Words(_member(path, language).decode().split())


READERS: dict[str, Callable[[Path], Any]] = {
    "movielens": _movielens,
    "coat": _coat,
    "yahoo": _yahoo,
    "ionosphere": _uci(",", label=-1),
    "seeds": _uci(None, label=-1),
    "wine": _uci(",", label=0),
    "bbc": _bbc,
    "stopwords": stop_words,
}


def require_pinned(source: str, data: Any) -> None:
    pinned = SOURCES[source].fingerprint
    if pinned and data.fingerprint() != pinned:
        raise InputError(f"its content is not that of the published {source}.")


def load(source: str, location: str | None) -> Any:
    """A dataset of the catalogue, from its file or, if it has none, from its maker."""
    if location is None:
        return MAKERS[source]()
    data = read(source, Path(location))
    try:
        require_pinned(source, data)
    except InputError as error:
        raise InputError(f"{location} is refused: {error}") from error
    return data
