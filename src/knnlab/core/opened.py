"""Which files Python opens. This catches a mistake, and is no sandbox."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Access(NamedTuple):
    path: Path
    flags: int | None  # as for os.open; None if only a folder's names were read


by_models: set[Path] = set()  # the files that were opened while a user's model ran
_listeners: list[Callable[[Access], None]] = []


@contextmanager
def listening(listener: Callable[[Access], None]) -> Iterator[None]:
    _add_hook()
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def unheard() -> Iterator[None]:
    """For what knnlab itself opens while a model runs."""
    muted, _listeners[:] = _listeners.copy(), []
    try:
        yield
    finally:
        _listeners.extend(muted)


def tell(access: Access) -> None:
    for listener in _listeners:
        listener(access)


def note_for_model(access: Access) -> None:
    if access.flags is not None:
        by_models.add(access.path)


@cache
def _add_hook() -> None:
    """Once, as an audit hook cannot be removed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            return
        if not _listeners or isinstance(arguments[0], int):
            return
        flags = None if event.startswith("os.") else arguments[2] if event == "open" else os.O_RDWR
        tell(Access(Path(os.fsdecode(arguments[0] or ".")).absolute(), flags))

    sys.addaudithook(hook)
