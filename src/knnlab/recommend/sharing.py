"""Work that no searched parameter changes is done once for a whole search."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Found = TypeVar("Found")
_kept: ContextVar[dict[object, tuple[bytes, Any]] | None] = ContextVar("kept", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def shared(work: Callable[..., Found], *arguments: object) -> Found:
    """work(*arguments), which the caller must not change. In a search, its latest result is kept.

    That is known by the content of the arguments, so no split can get another's.
    """
    if (kept := _kept.get()) is None:
        return work(*arguments)
    digest = hashlib.sha256(pickle.dumps(arguments)).digest()
    if work not in kept or kept[work][0] != digest:
        kept.pop(work, None)  # to make room
        kept[work] = digest, work(*arguments)
    return kept[work][1]
