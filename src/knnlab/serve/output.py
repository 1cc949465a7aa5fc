"""Where output goes: lines to a log, and files written whole or not at all."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from knnlab.errors import InputError

Log = Callable[[str], object]


def log(line: str) -> None:
    print(line, file=sys.stderr)


class Account:
    """A log that keeps its lines, and passes them on."""

    def __init__(self, show: Log | None = None) -> None:
        self.show, self.text = show, ""

    def __call__(self, line: str) -> None:
        self.text += f"{line}\n"
        if self.show:
            self.show(line)


def require_writable(path: Path) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"The output must be a file in a folder that exists, and {path} is not.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    require_writable(path)
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        partial = Path(scratch, path.name)
        yield partial
        partial.replace(path)
