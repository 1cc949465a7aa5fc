"""Sparse rows as compiled kernels take them, and threads to run those kernels on."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from knnlab.core.compiled import on_threads, thread_count

# A row that visits fewer entries than this share of all columns lists those it reaches.
# Any other row scans them all, which vectorises.
SPARSE_SHARE = 0.25


class Rows(NamedTuple):
    """A CSR matrix with unsigned indices, which spare Numba its check for negative ones."""

    start: np.ndarray
    column: np.ndarray
    value: np.ndarray


def rows_of(matrix: sparse.csr_array) -> Rows:
    return Rows(
        matrix.indptr.astype(np.uint64),
        matrix.indices.astype(np.int32, copy=False).view(np.uint32),
        matrix.data.astype(np.float32, copy=False),
    )


def in_chunks(kernel: Callable[..., None], n_rows: int, *arguments: Any) -> None:
    """Call `kernel(first, last, *arguments)` over all rows.

    Rows are independent, so the number of threads changes no result.
    """
    threads = min(thread_count(), n_rows)
    if threads <= 1:
        kernel(0, n_rows, *arguments)
        return
    cuts = np.linspace(0, n_rows, min(16 * threads, n_rows) + 1).astype(int).tolist()
    on_threads(lambda ends: kernel(*ends, *arguments), list(pairwise(cuts)))
