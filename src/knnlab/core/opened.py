"""Which files a user's model opens. This catches a mistake, and is no sandbox."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

paths: set[Path] = set()
_noting: list[bool] = []


@contextmanager
def noted() -> Iterator[None]:
    """Add to `paths` whatever Python opens meanwhile."""
    _listen()
    _noting.append(True)
    try:
        yield
    finally:
        _noting.pop()


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _noting and event == "open" and not isinstance(arguments[0], int):
            paths.add(Path(os.fsdecode(arguments[0])).absolute())

    sys.addaudithook(note)
