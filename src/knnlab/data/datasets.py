"""The three kinds of dataset, each in an order that does not depend on its file's."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from knnlab.errors import InputError

MIN_ROWS = 10


class Column(NamedTuple):
    """Text values, each stored once: row r holds values[codes[r]]."""

    codes: np.ndarray
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[object] | np.ndarray) -> Self:
        values, codes = np.unique(np.asarray(cells), return_inverse=True)
        return cls(codes, [str(value) for value in values.tolist()])


class Rated(NamedTuple):
    """The rows of a ratings file. Plain interactions have no ratings."""

    users: Column
    items: Column
    ratings: np.ndarray | None


class Entries(NamedTuple):
    """One rating per pair, sorted by user and item. A plain interaction is rated infinity."""

    user: np.ndarray
    item: np.ndarray
    rating: np.ndarray

    def where(self, keep: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
        ones = np.ones(np.count_nonzero(keep), np.float32)
        return sparse.csr_array((ones, (self.user[keep], self.item[keep])), shape=shape)


@dataclass
class Ratings:
    users: list[str]
    items: list[str]
    train: Entries
    test: Entries | None = None
    names: dict[str, str] = field(default_factory=dict)
    repeats: int = 0

    @classmethod
    def of(cls, train: Rated, test: Rated | None = None) -> Self:
        """Number the users and items by id. Of repeated rows, the highest rating counts."""
        parts = [train] if test is None else [train, test]
        users = sorted({user for part in parts for user in part.users.values}, key=_natural)
        items = sorted({item for part in parts for item in part.items.values}, key=_natural)
        entries = [_entries(part, users, items) for part in parts]
        repeats = sum(len(p.users.codes) for p in parts) - sum(len(e.user) for e in entries)
        return cls(users, items, entries[0], None if test is None else entries[1], repeats=repeats)

    def summary(self) -> str:
        tested = f", and {len(self.test.user):,} in the test file" if self.test else ""
        return (
            f"kept {len(self.train.user):,} user–item pairs{tested}, of {len(self.users):,} users "
            f"and {len(self.items):,} items; dropped {self.repeats:,} repeated rows "
            "(the highest rating counts)"
        )

    def fingerprint(self) -> str:
        return _fingerprint([self.users, self.items], *self.train, *(self.test or ()))


@dataclass
class Table:
    X: np.ndarray
    y: np.ndarray

    def sorted(self) -> "Table":
        order = np.lexsort([*self.X.T[::-1], self.y])
        return Table(self.X[order], self.y[order])

    def summary(self) -> str:
        return f"kept {len(self.y):,} rows of {self.X.shape[1]} features in {_classes(self.y)}"

    def fingerprint(self) -> str:
        table = self.sorted()
        return _fingerprint(table.y.tolist(), table.X)


@dataclass
class Corpus:
    documents: list[tuple[str, str]]  # (label, text)

    def summary(self) -> str:
        labels = [label for label, _ in self.documents]
        return f"kept {len(labels):,} documents in {_classes(labels)}"

    def fingerprint(self) -> str:
        return _fingerprint(sorted((label, text.split()) for label, text in self.documents))


@dataclass
class Words:
    words: list[str]

    def fingerprint(self) -> str:
        return _fingerprint(sorted(self.words))


def require_classes(labels: Sequence[str] | np.ndarray, where: str) -> None:
    classes = sorted(set(map(str, labels)))
    if len(classes) == 1:
        raise InputError(f"{where} has a single class, '{classes[0]}'; two or more are needed.")
    if len(labels) < MIN_ROWS:
        raise InputError(f"{where} has {len(labels)} rows; at least {MIN_ROWS} are needed.")
    if len(classes) > len(labels) / 2:
        raise InputError(
            f"{where} has {len(classes):,} classes in {len(labels):,} rows. "
            "Check that `label_column` names the classes."
        )


def _classes(labels: Sequence[str] | np.ndarray) -> str:
    names, counts = np.unique(labels, return_counts=True)
    shown = ", ".join(f"{name}: {count}" for name, count in zip(names[:8], counts, strict=False))
    return f"{len(names)} classes ({shown}{', …' * (len(names) > 8)})"


def _natural(name: str) -> tuple[int, int, str]:
    """Numbers by value, then the rest as text."""
    return (0, len(name), name) if name.isdecimal() else (1, 0, name)


def _entries(rated: Rated, users: list[str], items: list[str]) -> Entries:
    def numbered(column: Column, ids: list[str]) -> np.ndarray:
        number = {name: index for index, name in enumerate(ids)}
        return np.array([number[name] for name in column.values], np.int64)[column.codes]

    pairs = numbered(rated.users, users) * len(items) + numbered(rated.items, items)
    ratings = np.full(len(pairs), np.inf) if rated.ratings is None else rated.ratings
    order = np.argsort(pairs)
    pairs = pairs[order]
    first = np.flatnonzero(np.diff(pairs, prepend=-1))
    user, item = (part.astype(np.int32) for part in np.divmod(pairs[first], len(items)))
    return Entries(user, item, np.maximum.reduceat(ratings[order], first).astype(float))


def _fingerprint(text: object, *arrays: np.ndarray) -> str:
    digest = hashlib.sha256(json.dumps(text).encode())
    for array in arrays:
        digest.update(array.astype("<f8").tobytes())
    return digest.hexdigest()
