"""What a model has to say about a fit that is no error. Its caller may pass that on to the user."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], object]] = ContextVar("listener", default=warnings.warn)


def remark(text: str) -> None:
    _listener.get()(text)


@contextmanager
def remarks_to(listener: Callable[[str], object]) -> Iterator[None]:
    """Outside this, a remark is a Python warning."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
