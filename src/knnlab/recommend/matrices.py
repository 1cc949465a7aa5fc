"""Checked matrices and indices. Compiled code would read past an array's end without complaint."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from knnlab.core.errors import InputError

USER_COLUMN = re.compile(r"(u|user|customer|member|visitor|session)[ _.-]?(id|name)?", re.I)
WIDEST_LOG = 6  # columns of a table that may be user, item, rating, time and the like
HIGHEST_RATING = 10


def as_preferences(R: Any) -> sparse.csr_array:
    """R as a canonical matrix of ones, leaving the caller's copy alone."""
    if hasattr(R, "columns") and _lists_pairs(R):
        raise InputError(
            "This table seems to hold a row per user and item, and `fit` takes a matrix of users × "
            "items. Give the table to knnlab.fit(table, model=...), which keeps your ids. "
            "If it is such a matrix, pass table.to_numpy()."
        )
    if not sparse.issparse(R):
        R = _numbers(R)
    if R.ndim != 2 or 0 in R.shape:
        raise InputError(f"R must be a matrix of users × items, but has shape {R.shape}.")
    R = checked(R)
    if not np.all(R.data >= 0):
        raise InputError("R holds a negative value or NaN; it takes positive-only feedback.")
    indices, indptr = sparse.safely_cast_index_arrays(R, np.int32)
    R = sparse.csr_array(((R.data > 0).astype(np.float32), indices.copy(), indptr.copy()), R.shape)
    R.sum_duplicates()
    R.eliminate_zeros()
    R.data[:] = 1
    return R


def checked(matrix: Any) -> sparse.csr_array:
    """The matrix as CSR, not copied, if its indices are sound. SciPy's conversions trust them."""
    try:
        _check(matrix)
        rows = sparse.csr_array(matrix)
        if getattr(matrix, "format", None) == "lil":
            _check(rows)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"The sparse matrix of shape {matrix.shape} is broken: {error}. "
            "Indices count from 0, and must lie within the shape."
        ) from error
    return rows


def positions(values: ArrayLike, size: int, what: str) -> np.ndarray:
    """A checked copy of some indices."""
    values = np.atleast_1d(values)
    if values.ndim != 1 or (values.size and values.dtype.kind not in "iu"):
        raise InputError(f"Give each {what} as its whole-number position in R.")
    outside = values[(values < 0) | (values >= size)]
    if outside.size:
        raise InputError(f"There is no {what} {outside[0]}: R has {what}s 0 to {size - 1}.")
    return values.astype(np.int64)


def scaled(
    matrix: sparse.csr_array, rows: np.ndarray | None, columns: np.ndarray | None = None
) -> sparse.csr_array:
    """With each row, and each column, times its factor."""
    values = matrix.data.astype(np.float32)
    if rows is not None:
        values *= rows.astype(np.float32).repeat(np.diff(matrix.indptr))
    if columns is not None:
        values *= columns.astype(np.float32)[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def shaped_like(R: sparse.csr_array, other: sparse.csr_array) -> sparse.csr_array:
    if other.shape != R.shape:
        raise InputError(f"A matrix of shape {other.shape} does not match R's, {R.shape}.")
    return other


def _lists_pairs(table: Any) -> bool:
    if getattr(table.columns, "name", None) is not None:  # a pivot table
        return False
    if any(USER_COLUMN.fullmatch(str(name).strip()) for name in table.columns):
        return True
    try:
        first_two = np.asarray(table)[:, :2].astype(float)
    except (TypeError, ValueError):
        return True
    return 2 <= len(table.columns) <= WIDEST_LOG and bool(np.any(first_two > HIGHEST_RATING))


def _numbers(values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "biu" else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            "R must be a matrix of numbers, users × items. For a table or a file of ratings, "
            "use knnlab.fit."
        ) from error


def _check(matrix: Any) -> None:
    match getattr(matrix, "format", None):
        case "csr":
            _check_compressed(matrix, *matrix.shape)
        case "csc":
            _check_compressed(matrix, *matrix.shape[::-1])
        case "bsr":
            _check_compressed(matrix, *np.floor_divide(matrix.shape, matrix.blocksize))
        case "coo":
            for indices, size in zip(matrix.coords, matrix.shape, strict=True):
                _check_indices(indices, size, len(matrix.data))
        case "dia":
            sparse.dia_array((matrix.data, matrix.offsets), matrix.shape)
        case "lil":
            lengths = [len(row) for row in matrix.rows]
            if len(lengths) != matrix.shape[0] or lengths != [len(row) for row in matrix.data]:
                raise ValueError("its rows and values differ in length")


def _check_compressed(matrix: Any, major: int, minor: int) -> None:
    start = matrix.indptr
    is_rising = start.shape == (major + 1,) and start[0] == 0 and np.all(start[:-1] <= start[1:])
    if not is_rising or start[-1] > len(matrix.indices):
        raise ValueError(f"indptr must rise from 0 to the number of entries in {major} steps")
    _check_indices(matrix.indices, minor, len(matrix.data))


def _check_indices(indices: np.ndarray, size: int, entries: int) -> None:
    if indices.shape != (entries,) or indices.dtype.kind not in "iu":
        raise ValueError("it needs one whole-number index per value")
    if entries and indices.min() < 0:
        raise ValueError(f"it has the index {indices.min()}")
    if entries and indices.max() >= size:
        raise ValueError(f"it has the index {indices.max()}")
