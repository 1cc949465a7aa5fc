"""Cached sparse matrices and arrays, several to an npz file."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

PARTS = ("data", "indices", "indptr", "shape")


def save(path: Path, **values: Any) -> None:
    """Save every value that is not None."""
    arrays: dict[str, Any] = {}
    for name, value in values.items():
        if sparse.issparse(value):
            arrays |= {f"{name}.{part}": getattr(value, part) for part in PARTS}
        elif value is not None:
            arrays[name] = value
    np.savez(path, **arrays)


def load(path: Path) -> dict[str, Any]:
    with np.load(path) as file:
        values = dict(file)
    for name in [key.removesuffix(".indptr") for key in values if key.endswith(".indptr")]:
        *csr, shape = (values.pop(f"{name}.{part}") for part in PARTS)
        values[name] = sparse.csr_array(tuple(csr), shape=tuple(shape))
    return values
