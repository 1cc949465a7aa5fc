"""The scores of finished fits, so that no point is fitted twice, even across a kill."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from knnlab.core.files import write_whole
from knnlab.evaluate.grids import Point


class Attempt(NamedTuple):
    """One point on one inner split."""

    scores: list[float]  # by measure, or none if it failed
    failure: str = ""
    is_over_budget: bool = False
    chosen: Point | None = None  # by the model itself, through `validate`
    curve: Sequence[float] = ()  # what `validate` returned


class Progress(dict[str, Attempt]):
    """By `key`. With a file, they are kept there after each batch."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        with suppress(OSError, ValueError):
            kept = json.loads(file.read_bytes()) if file else {}
            self.update({name: Attempt(*attempt) for name, attempt in kept.items()})

    def add(self, attempts: dict[str, Attempt]) -> None:
        self.update(attempts)
        if self._file:
            write_whole(self._file, json.dumps(self))


def key(place: str, point: Point) -> str:
    return f"{place} {json.dumps(point, sort_keys=True)}"
