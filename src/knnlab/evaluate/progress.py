"""The scores of finished fits, so that no point is fitted twice, even across a kill."""

import json
from pathlib import Path

from knnlab.evaluate.grids import Point


class Progress:
    """With a file, each batch is appended to it as one line of JSON."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._scores = file, dict[str, list[float]]()
        if file and file.exists():
            whole_lines, newline, _ = file.read_bytes().rpartition(b"\n")
            with file.open("r+b") as stream:  # a kill can leave half a line
                stream.truncate(len(whole_lines + newline))
            for line in whole_lines.splitlines():
                self._scores |= json.loads(line)

    def lacking(self, place: str, points: list[Point]) -> list[Point]:
        """Each of the points that has no scores yet, once."""
        distinct = {_key(place, point): point for point in points}
        return [point for key, point in distinct.items() if key not in self._scores]

    def add(self, place: str, points: list[Point], scores: list[list[float]]) -> None:
        batch = {_key(place, point): row for point, row in zip(points, scores, strict=True)}
        self._scores |= batch
        if self._file:
            with self._file.open("a") as stream:
                stream.write(json.dumps(batch) + "\n")

    def scores(self, place: str, point: Point) -> list[float]:
        return self._scores[_key(place, point)]


def _key(place: str, point: Point) -> str:
    return f"{place} {json.dumps(point, sort_keys=True)}"
