"""Errors in a user's code, as messages that say where."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knnlab.errors import InputError


@contextmanager
def blaming(who: str, is_foreign: bool) -> Iterator[None]:
    """Say whom an error is about. Any other error in knnlab's own code keeps its traceback."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{who}: {error}") from error
    except (Exception, SystemExit) as error:
        if not is_foreign:
            raise
        raise InputError(f"{who}: {described(error)}") from error


def described(error: BaseException) -> str:
    """The error, with the last line that led to it outside knnlab and the installed libraries."""
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    libraries.append(Path(__file__).parents[1])
    place = ""
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        if frame.line and not any(map(file.is_relative_to, libraries)):
            shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
            place = f" ({shown}, line {frame.lineno}: {frame.line})"
    return f"{type(error).__name__}: {error}{place}"
