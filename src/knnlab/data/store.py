"""What one job hands to the next. These files are sealed, and never leave results/work/."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse


def save(path: Path, value: object) -> None:
    with path.open("wb") as file:
        _Compact(file, protocol=5).dump(value)


def load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


class _Compact(pickle.Pickler):
    """A matrix of ones needs no values, and few items need few bytes: a quarter of the size."""

    def reducer_override(self, value: Any) -> Any:
        if not (isinstance(value, sparse.csr_array) and np.all(value.data == 1)):
            return NotImplemented
        items = value.indices.astype(np.min_scalar_type(value.shape[1]))
        return _ones, (items, value.indptr, value.shape, value.dtype)


def _ones(items: np.ndarray, starts: np.ndarray, shape: tuple, kind: np.dtype) -> sparse.csr_array:
    parts = np.ones(len(items), kind), items.astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(parts, shape)
