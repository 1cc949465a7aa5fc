"""The decorator of every compiled kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`njit` without the GIL, cached where a cache can be written. It takes `njit`'s options."""
    if function is None:
        return partial(kernel, **options)
    try:
        return njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's home is writable
        return njit(nogil=True, **options)(function)
