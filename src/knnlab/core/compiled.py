"""The decorator of every compiled kernel, and the threads to run kernels on."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`njit` without the GIL, cached where a cache can be written. It takes `njit`'s options."""
    if function is None:
        return partial(kernel, **options)
    try:
        return numba.njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's home is writable
        return numba.njit(nogil=True, **options)(function)


def thread_count() -> int:
    """Numba's. Asking for it would start Numba's own threads, which fixes how the caller's
    `multiprocessing` starts processes. So it is asked only if something else has started them.
    """
    try:
        numba.threading_layer()
    except ValueError:
        return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return numba.get_num_threads()


def on_threads(work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    """What `work` makes of each part, in their order."""
    threads = min(thread_count(), len(parts))
    if threads <= 1:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))
