"""Where output goes: lines to a log, and files to a place that can take them."""

import csv
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError
from knnlab.core.files import replacing

Log = Callable[[str], object]


def log(line: str) -> None:
    print(line, file=sys.stderr)


class Transcript:
    """A log that keeps its lines, and passes them on."""

    def __init__(self, show: Log | None = None, text: str = "") -> None:
        self.show, self.text = show, text

    def __call__(self, line: str) -> None:
        self.text += f"{line}\n"
        if self.show:
            self.show(line)


def write_rows(
    path: Path,
    columns: list[str],
    exact: Iterable[dict[str, Any]],
    for_people: Iterable[dict[str, Any]],
    write_parquet: Callable[[Path, list[dict[str, Any]]], None],
) -> None:
    """The exact rows as Parquet or JSON lines if the file's ending says so, and else a CSV file."""
    with replacing(path.resolve()) as [partial]:
        if (ending := path.suffix.lower()) == ".parquet":
            write_parquet(partial, list(exact))
            return
        with partial.open("w", newline="", encoding="utf-8") as file:
            if ending in (".jsonl", ".ndjson"):
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in exact)
                return
            writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(for_people)


def require_replaceable(path: Path, is_own: Callable[[Path], bool], kind: str, force: bool) -> None:
    """Only an empty file or our own output of the same kind is replaced unasked."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"The output must be a file in a folder that exists, and {path} is not.")
    if path.exists() and path.stat().st_size and not force and not is_own(path):
        raise InputError(f"{path} exists, and does not hold {kind}. To replace it, set `force`.")
