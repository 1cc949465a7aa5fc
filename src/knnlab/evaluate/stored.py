"""A batch of splits as two files. The first holds all that a search may see, and no target."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from knnlab.data import store
from knnlab.data.prepared import Labelled
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.splits import Nested, Split

FOR_TRAINING = ("train", "rows", "columns")
FOR_TESTING = ("hits", "dislikes", "shown", "unreachable")


class RowSplit(NamedTuple):
    train: np.ndarray
    inner_folds: np.ndarray  # of the training rows
    test: np.ndarray


def save_ratings(train: Path, test: Path, splits: Mapping[int, Nested]) -> None:
    seen, unseen = dict[str, np.ndarray](), dict[str, np.ndarray]()
    for number, nested in splits.items():
        seen |= _packed(f"{number}/0", nested.outer, FOR_TRAINING)
        unseen |= _packed(f"{number}/0", nested.outer, FOR_TESTING)
        for n, inner in enumerate(nested.inner, 1):
            seen |= _packed(f"{number}/{n}", inner, FOR_TRAINING + FOR_TESTING)
    store.save(train, numbers=np.array(list(splits)), **seen)
    store.save(test, **unseen)


def save_rows(train: Path, test: Path, data: Labelled, splits: Mapping[int, RowSplit]) -> None:
    """The table is kept once, since each of its rows trains in some split."""
    seen = {f"{number}/train": split.train for number, split in splits.items()}
    seen |= {f"{number}/folds": split.inner_folds for number, split in splits.items()}
    store.save(train, numbers=np.array(list(splits)), **vars(data), **seen)
    store.save(test, **{f"{number}/test": split.test for number, split in splits.items()})


class Splits:
    """The splits of one batch. Without the test file, only the inner ones can be read."""

    def __init__(self, train: Path, test: Path | None = None) -> None:
        self._arrays = store.load(train) | (store.load(test) if test else {})
        self.numbers: list[int] = self._arrays["numbers"].tolist()
        self.task = "classify" if "X" in self._arrays else "recommend"

    def outer(self, number: int) -> Split | Holdout:
        return self.holdout(number) if self.task == "classify" else self.split(number)

    def inner(self, number: int) -> Sequence[Split | Holdout]:
        if self.task == "classify":
            rows, folds = self._arrays[f"{number}/train"], self._arrays[f"{number}/folds"]
            return [self._of_rows(rows[folds != n], rows[folds == n]) for n in np.unique(folds)]
        found: list[Split] = []
        while f"{number}/{len(found) + 1}/train/size" in self._arrays:
            found.append(self.split(number, len(found) + 1))
        return found

    def split(self, number: int, inner: int = 0) -> Split:
        """A recommender's outer split, or its inner split of this number, from 1."""
        parts = FOR_TRAINING + FOR_TESTING
        return Split(**{part: self._unpacked(f"{number}/{inner}/{part}") for part in parts})

    def holdout(self, number: int) -> Holdout:
        """A classifier's outer split."""
        return self._of_rows(self._arrays[f"{number}/train"], self._arrays[f"{number}/test"])

    def shape(self, number: int) -> tuple[int, int]:
        """Of the outer split's training data."""
        if self.task == "classify":
            return len(self._arrays[f"{number}/train"]), self._arrays["X"].shape[1]
        rows, columns = self._arrays[f"{number}/0/train/size"].tolist()
        return rows, columns

    def _of_rows(self, train: np.ndarray, test: np.ndarray) -> Holdout:
        X, y = self._arrays["X"], self._arrays["y"]
        return Holdout(X[train], y[train], X[test], y[test], self._arrays["categorical"])

    def _unpacked(self, key: str) -> sparse.csr_array:
        if f"{key}/size" not in self._arrays:
            return self._arrays.get(key)
        items, starts = (
            self._arrays[f"{key}/{part}"].astype(np.int32) for part in ("items", "starts")
        )
        shape = tuple(self._arrays[f"{key}/size"].tolist())
        return sparse.csr_array((np.ones(len(items), np.float32), items, starts), shape)


def _packed(prefix: str, split: Split, parts: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Matrices of ones need no values, and few items need few bytes: a quarter of the size."""
    arrays = {}
    for part in parts:
        key, value = f"{prefix}/{part}", getattr(split, part)
        if sparse.issparse(value):
            arrays[f"{key}/items"] = value.indices.astype(np.min_scalar_type(value.shape[1]))
            arrays |= {f"{key}/starts": value.indptr, f"{key}/size": np.array(value.shape)}
        elif value is not None:
            arrays[key] = value
    return arrays
