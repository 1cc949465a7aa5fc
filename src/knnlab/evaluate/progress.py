"""The scores of finished fits, so that no point is fitted twice, even across a kill."""

import json
from pathlib import Path

from knnlab.core.files import write_whole
from knnlab.evaluate.grids import Point


class Progress(dict[str, list[float]]):
    """By `key`. With a file, they are kept there after each batch."""

    def __init__(self, file: Path | None = None) -> None:
        super().__init__(json.loads(file.read_bytes()) if file and file.exists() else {})
        self._file = file

    def add(self, scores: dict[str, list[float]]) -> None:
        self.update(scores)
        if self._file:
            write_whole(self._file, json.dumps(self))


def key(place: str, point: Point) -> str:
    return f"{place} {json.dumps(point, sort_keys=True)}"
