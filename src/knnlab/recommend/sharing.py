"""Work that no searched parameter changes is done once for a whole search."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

MOST = 2  # results of one function: those for users and for items
Found = TypeVar("Found")
_kept: ContextVar[dict[object, list[tuple[bytes, Any]]] | None] = ContextVar("kept", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def shared(work: Callable[..., Found], *arguments: object) -> Found:
    """work(*arguments), which the caller must not change. In a search, its latest results are kept.

    They are known by the content of the arguments, so no split can get another's.
    """
    if (kept := _kept.get()) is None:
        return work(*arguments)
    content, results = pickle.dumps(arguments, protocol=5), kept.setdefault(work, [])
    for earlier, result in results:
        if earlier == content:
            return result
    if len(results) == MOST:
        del results[0]
    results.append((content, work(*arguments)))
    return results[-1][1]
