"""A batch of splits as two files. The first holds all that a search may see, and no target."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from knnlab.data import store
from knnlab.data.prepared import Labelled
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.splits import Nested, Split


class RowSplit(NamedTuple):
    """Positions in a table, which a file holds once however many splits it has."""

    data: Labelled
    train: np.ndarray
    test: np.ndarray
    duplicates: int = 0  # test rows that training has too

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.train), self.data.X.shape[1]

    def holdout(self) -> Holdout:
        data, train, test, _ = self
        X, y = data.X, data.y
        return Holdout(X[train], y[train], X[test], y[test], data.categorical, data.form)


def save(train: Path, test: Path, splits: Mapping[int, Nested]) -> None:
    store.save(train, {n: (nested.outer.shape, nested.inner) for n, nested in splits.items()})
    store.save(test, {n: (nested.outer.shape, [nested.outer]) for n, nested in splits.items()})


class Splits:
    """Either file: by each outer split's number, its inner splits or itself."""

    def __init__(self, path: Path) -> None:
        self._splits = store.load(path)
        self.numbers = list(self._splits)
        _, (first, *_) = self._splits[self.numbers[0]]
        self.task = "recommend" if isinstance(first, Split) else "classify"

    def __getitem__(self, number: int) -> list[Any]:
        """Each is a Split, or for classifiers a Holdout."""
        return [s if isinstance(s, Split) else s.holdout() for s in self._splits[number][1]]

    def shape(self, number: int) -> tuple[int, int]:
        """Of the outer split's training data."""
        return self._splits[number][0]
