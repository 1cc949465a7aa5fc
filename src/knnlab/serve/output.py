"""Where output goes: lines to a log, and files to a place that can take them."""

import sys
from collections.abc import Callable
from pathlib import Path

from knnlab.core.errors import InputError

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


def require_replaceable(path: Path, is_own: Callable[[Path], bool], kind: str, force: bool) -> None:
    """Only an empty file or our own output of the same kind is replaced unasked."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"The output must be a file in a folder that exists, and {path} is not.")
    if path.exists() and path.stat().st_size and not force and not is_own(path):
        raise InputError(f"{path} exists, and does not hold {kind}. To replace it, set `force`.")
