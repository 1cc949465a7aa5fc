"""Sparse rows as compiled kernels take them, and threads to run those kernels on."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numba
import numpy as np
from scipy import sparse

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


def thread_count() -> int:
    """Numba's. Asking for it would start Numba's own threads, which fixes how the caller's
    `multiprocessing` starts processes. So it is asked only if something else has started them.
    """
    try:
        numba.threading_layer()
    except ValueError:
        return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return numba.get_num_threads()


def in_chunks(kernel: Callable[..., None], n_rows: int, *arguments: Any) -> None:
    """Call `kernel(first, last, *arguments)` over all rows.

    Rows are independent, so the number of threads changes no result.
    """
    threads = min(thread_count(), n_rows)
    if threads <= 1:
        kernel(0, n_rows, *arguments)
        return
    cuts = np.linspace(0, n_rows, min(16 * threads, n_rows) + 1).astype(int).tolist()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda first, last: kernel(first, last, *arguments), cuts, cuts[1:]))
