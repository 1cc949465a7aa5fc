"""Hashes of content, which survive a touch, a checkout and a move."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from knnlab.core.files import write_whole

SETTLED_NANOSECONDS = 2e9  # a file that is newer could change again within one tick of its clock
UNHASHED = (".snakemake_timestamp", "__pycache__", ".DS_Store")


def of_value(value: object, length: int = 64) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


class Digests:
    """Digests of files and folders. As in git, a file's is kept until its status changes."""

    def __init__(self, kept_in: Path | None = None) -> None:
        self._kept_in, self._is_changed = kept_in, False
        self._known: dict[str, list[int | str]] = {}
        if kept_in:
            with suppress(OSError, ValueError):
                self._known = json.loads(kept_in.read_bytes())

    def __call__(self, location: str | Path) -> str | None:
        """None if there is no such file."""
        path = Path(location)
        try:
            status = path.stat()
        except OSError:
            return None
        if path.is_dir():
            inside = [entry for entry in path.iterdir() if entry.name not in UNHASHED]
            return of_value({entry.name: self(entry) for entry in inside})
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if (known := self._known.get(str(path))) and known[:-1] == stamp:
            return str(known[-1])
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if time.time_ns() - status.st_ctime_ns > SETTLED_NANOSECONDS:
            self._known[str(path)], self._is_changed = [*stamp, digest], True
        return digest

    def save(self) -> None:
        if self._kept_in and self._is_changed:
            with suppress(OSError):
                write_whole(self._kept_in, json.dumps(self._known))
