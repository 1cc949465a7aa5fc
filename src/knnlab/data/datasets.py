"""The three kinds of dataset, each in an order that does not depend on its file's."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from knnlab.core.errors import InputError
from knnlab.data.events import Events
from knnlab.data.settings import Reading, is_none

MIN_ROWS = 10


class Column(NamedTuple):
    """Text values, each stored once: row r holds values[codes[r]]."""

    codes: np.ndarray
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[object] | np.ndarray) -> Self:
        values, codes = np.unique(np.asarray(cells), return_inverse=True)
        return cls(codes, [str(value) for value in values.tolist()])

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> Self:
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return cls(np.concatenate(codes), [value for part in parts for value in part.values])

    def where(self, is_kept: np.ndarray | slice) -> "Column":
        """Some rows, and only the values that they hold."""
        used, codes = np.unique(self.codes[is_kept], return_inverse=True)
        return Column(codes, [self.values[at] for at in used])

    def numbers(self) -> np.ndarray:
        """A number for each row, which is the same for the same text."""
        first: dict[str, int] = {}
        return np.array([first.setdefault(v, len(first)) for v in self.values], int)[self.codes]


class RatingRows(NamedTuple):
    """The rows of a ratings file. Plain interactions have no ratings."""

    users: Column
    items: Column
    ratings: np.ndarray | None = None
    times: np.ndarray | None = None  # Unix seconds
    no_times: str = "The dataset has none."
    rows: np.ndarray | None = None  # the table's rows that these are, if some were skipped
    baskets: Column | None = None
    warnings: tuple[str, ...] = ()
    reading: Reading | None = None  # of a user's own file
    withdrawn: "RatingRows | None" = None  # by `where`; they still replace an earlier file's rows

    def where(self, is_kept: np.ndarray) -> "RatingRows":
        return self._replace(
            users=self.users.where(is_kept),
            items=self.items.where(is_kept),
            ratings=None if self.ratings is None else self.ratings[is_kept],
            times=None if self.times is None else self.times[is_kept],
            baskets=self.baskets and self.baskets.where(is_kept),
        )


class PairRatings(NamedTuple):
    """One rating per pair, sorted by user and item. A plain interaction is rated infinity."""

    user: np.ndarray
    item: np.ndarray
    rating: np.ndarray

    def where(self, keep: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
        ones = np.ones(np.count_nonzero(keep), np.float32)
        return sparse.csr_array((ones, (self.user[keep], self.item[keep])), shape=shape)

    def all(self, shape: tuple[int, int]) -> sparse.csr_array:
        return self.where(np.ones(len(self.user), bool), shape)


@dataclass
class NumberedRatings:
    """A dataset's rows, with its users and items numbered."""

    users: list[str]
    items: list[str]
    events: Events  # that `train` sums up
    train: PairRatings
    test: PairRatings | None = None
    names: dict[str, str] = field(default_factory=dict)
    repeats: int = 0
    fingerprint_has_times: bool = False
    reading: Reading | None = None

    @classmethod
    def of(cls, train: RatingRows, test: RatingRows | None = None) -> Self:
        """Number the users and items by id."""
        users, items = ids_of([train] if test is None else [train, test])
        events = events_of(train, users, items)
        entries = entries_of(events)
        ratings = cls(users, items, events, entries, repeats=len(events) - len(entries.user))
        ratings.reading = train.reading
        if test is not None:
            ratings.test = entries_of(events_of(test, users, items))
            ratings.repeats += len(test.users.codes) - len(ratings.test.user)
        return ratings

    def summary(self) -> str:
        tested = f", and {len(self.test.user):,} in the test file" if self.test else ""
        which = "latest" if self.events.combine == "latest" else "highest"
        repeats = f"dropped {self.repeats:,} repeated rows (the {which} rating counts)"
        if self.events.combine == "sum":
            repeats = f"added {self.repeats:,} repeated rows to their pairs"
        return (
            f"kept {len(self.train.user):,} user–item pairs{tested}, of {len(self.users):,} users "
            f"and {len(self.items):,} items; {repeats}"
        )

    def fingerprint(self) -> str:
        arrays = [*self.train, *(self.test or ())]
        if self.fingerprint_has_times and self.events.time is not None:
            arrays.append(self.events.time[np.argsort(self.events.pairs())])
        return fingerprint([self.users, self.items], *arrays)


@dataclass
class Examples:
    """Rows of features, with NaN where one is missing, and their classes."""

    X: np.ndarray
    y: np.ndarray
    categorical: tuple[int, ...] = ()  # the columns that hold codes for text
    texts: np.ndarray | None = None  # for an encoder
    has_only_vectors: bool = False

    def where(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        texts = None if self.texts is None else self.texts[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], texts=texts)

    def order(self) -> np.ndarray:
        texts = [] if self.texts is None else [np.unique(self.texts, return_inverse=True)[1]]
        return np.lexsort([*texts, *self.X.T[::-1], self.y])

    def sorted(self) -> "Examples":
        return self.where(self.order())

    def summary(self) -> str:
        line = f"kept {len(self.y):,} rows of {self.X.shape[1]} features in {_classes(self.y)}"
        if missing := np.isnan(self.X).sum():
            line += f"; missing values, to be imputed from training rows: {missing:,}"
        if self.categorical:
            line += f"; text features, to be one-hot encoded: {len(self.categorical)}"
        return line

    def fingerprint(self) -> str:
        rows = self.sorted()
        texts = [] if rows.texts is None else rows.texts.tolist()
        return fingerprint(rows.y.tolist() + texts, rows.X, np.array(self.categorical))


@dataclass
class Corpus:
    documents: list[tuple[str, str]]  # (label, text)

    @property
    def labels(self) -> np.ndarray:
        return np.array([label for label, _ in self.documents], str)

    def summary(self) -> str:
        return f"kept {len(self.documents):,} documents in {_classes(self.labels)}"

    def fingerprint(self) -> str:
        return fingerprint(sorted((label, text.split()) for label, text in self.documents))


@dataclass
class Words:
    words: list[str]

    def fingerprint(self) -> str:
        return fingerprint(sorted(self.words))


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
    return f"{len(names)} classes ({shown}{', …' if len(names) > 8 else ''})"


def in_natural_order(ids: set[str]) -> list[str]:
    """Numbers by value, then the rest as text."""
    numbers = set(filter(str.isdecimal, ids))
    return sorted(sorted(numbers), key=len) + sorted(ids - numbers)


def ids_of(parts: Sequence[RatingRows]) -> tuple[list[str], list[str]]:
    """The users and the items of all the parts, in the order in which they are numbered."""
    users = in_natural_order({user for part in parts for user in part.users.values})
    return users, in_natural_order({item for part in parts for item in part.items.values})


def events_of(rated: RatingRows, users: list[str], items: list[str]) -> Events:
    def numbered(column: Column, ids: list[str]) -> np.ndarray:
        number = {name: index for index, name in enumerate(ids)}
        return np.array([number[name] for name in column.values], np.int32)[column.codes]

    ids, baskets = (numbered(rated.users, users), numbered(rated.items, items)), rated.baskets
    basket = baskets and numbered(baskets, basket_ids(rated))
    events = Events(*ids, rated.ratings, rated.times, basket, no_times=rated.no_times)
    if not (reading := rated.reading):
        return events
    ties_are_baskets = not (reading.ordered or is_none(reading.basket_column))
    events = replace(events, combine=reading.combine or "max", ties_are_baskets=ties_are_baskets)
    return events.in_order_of_rows() if reading.ordered else events


def basket_ids(rated: RatingRows) -> list[str]:
    return in_natural_order(set(rated.baskets.values)) if rated.baskets else []


def entries_of(events: Events) -> PairRatings:
    pair, ratings = events.combined()
    user, item = np.empty((2, len(ratings)), events.user.dtype)
    user[pair], item[pair] = events.user, events.item
    return PairRatings(user, item, ratings)


def fingerprint(text: object, *arrays: np.ndarray) -> str:
    digest = hashlib.sha256(json.dumps(text).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array, "<f8").reshape(-1).data)
    return digest.hexdigest()
