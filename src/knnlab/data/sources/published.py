"""Readers for the publishers' own formats."""

import hashlib
import io
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column, Corpus, Examples, NumberedRatings, RatingRows, Words
from knnlab.data.generated import MAKERS
from knnlab.data.read import files
from knnlab.data.sources import films
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.local import YAHOO_FILES

Parsed = NumberedRatings | Examples | Corpus | Words
Read = TypeVar("Read")


def parsed(reader: Callable[[Path], Read], path: Path, source: str) -> Read:
    try:
        with files.reading(path):
            return reader(path)
    except InputError:
        raise
    except (ValueError, LookupError, tarfile.TarError) as error:
        raise InputError(f"{path} is not in the format of {source}: {error}.") from error


def read(source: str, path: Path) -> Parsed:
    return parsed(READERS[source], path, source)


def _member(path: Path, name: str) -> bytes:
    return files.read_member(str(path), name)[1]


def _triples(content: bytes) -> RatingRows:
    user, item, rating = np.loadtxt(io.BytesIO(content), int, usecols=(0, 1, 2), ndmin=2).T
    return RatingRows(Column.of(user), Column.of(item), rating)


def _movielens(path: Path, ratings_file: str, source: str) -> NumberedRatings:
    content = _member(path, ratings_file).replace(b"::", b" ")
    user, item, rating, time = np.loadtxt(io.BytesIO(content), np.int64, ndmin=2).T
    times = time.astype(float) if time.min() < time.max() else None
    no_times = "This copy's timestamps are all the same. Use the publisher's own file."
    ratings = NumberedRatings.of(
        RatingRows(Column.of(user), Column.of(item), rating, times, no_times)
    )
    table = films.READERS[source](path)
    ratings.names = dict(zip(table["id"], table["title"], strict=True))
    return ratings


def _movielens_100k(path: Path) -> NumberedRatings:
    ratings = _movielens(path, "u.data", "movielens_100k")
    ratings.fingerprint_has_times = True  # it is the dataset for splits by time
    return ratings


def _coat(path: Path) -> NumberedRatings:
    def rated(name: str) -> RatingRows:
        matrix = np.loadtxt(io.BytesIO(_member(path, name)))
        users, items = matrix.nonzero()
        return RatingRows(Column.of(users), Column.of(items), matrix[users, items])

    return NumberedRatings.of(rated("train.ascii"), rated("test.ascii"))


def _yahoo(path: Path) -> NumberedRatings:
    names = [YAHOO_FILES.format(part) for part in ("train", "test")]
    if path.is_dir():
        return NumberedRatings.of(*(_triples((path / name).read_bytes()) for name in names))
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
    return NumberedRatings.of(*(parts[name] for name in names))


def _uci(path: Path, delimiter: str | None, label: int = -1, has_id: bool = False) -> Examples:
    cells = np.loadtxt(path, str, delimiter=delimiter, ndmin=2)
    features = np.delete(cells, [0, label] if has_id else label, axis=1)
    return Examples(np.where(features == "?", "nan", features).astype(float), cells[:, label])


def _bbc(path: Path) -> Corpus:
    with zipfile.ZipFile(path) as archive:
        articles = [info for info in files.members(archive) if Path(info.filename).stem.isdecimal()]
        files.require_size(sum(info.file_size for info in articles), str(path), files.MAX_MEGABYTES)
        # One article has a Latin-1 pound sign. Only letters are kept, so dropping it loses nothing.
        texts = [archive.read(info).decode(errors="ignore") for info in articles]
    labels = [Path(info.filename).parent.name for info in articles]
    return Corpus(list(zip(labels, texts, strict=True)))


def stop_words(path: Path, language: str = "english") -> Words:
    with files.reading(path):
        return Words(_member(path, language).decode().split())


READERS: dict[str, Callable[[Path], Parsed]] = {
    "movielens": lambda path: _movielens(path, "ratings.dat", "movielens"),
    "movielens_100k": _movielens_100k,
    "coat": _coat,
    "yahoo": _yahoo,
    "ionosphere": lambda path: _uci(path, ","),
    "seeds": lambda path: _uci(path, None),
    "wine": lambda path: _uci(path, ",", label=0),
    "glass": lambda path: _uci(path, ",", has_id=True),
    "ecoli": lambda path: _uci(path, None, has_id=True),
    "breast_cancer_wisconsin": lambda path: _uci(path, ",", has_id=True),
    "sonar": lambda path: _uci(path, ","),
    "bbc": _bbc,
    "stopwords": stop_words,
}


def load(source: str, location: str | None) -> Parsed:
    """A dataset of the catalogue, from its file or, if it has none, from its maker."""
    if location is None:
        if source not in MAKERS:
            raise InputError(f"{source} is never downloaded. Set `path` to your copy.")
        return MAKERS[source]()
    data, pinned = read(source, Path(location)), SOURCES[source]
    is_same = not pinned.fingerprint or data.fingerprint() == pinned.fingerprint
    if not is_same and hashlib.sha256(Path(location).read_bytes()).hexdigest() != pinned.sha256:
        raise InputError(f"the content of {location} is not that of the published {source}.")
    return data
