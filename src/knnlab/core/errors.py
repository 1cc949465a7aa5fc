"""The error that users can act on. It is shown as a message, without a traceback."""

from collections.abc import Collection, Iterable
from difflib import SequenceMatcher


class InputError(ValueError):
    """Something is wrong with a file, a setting or a user's algorithm."""


def nearest(word: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid word most like `word`."""

    def likeness(other: str) -> float:
        return SequenceMatcher(None, str(word).lower(), other.lower()).ratio()

    best = max(sorted(valid), key=likeness, default=None)
    return "None is expected here." if best is None else f"The nearest valid one is '{best}'."


def require_among(words: Iterable[object], valid: Collection[str], problem: str) -> None:
    """Refuse the first word that is not valid, as in "<problem> 'word'", and name the nearest."""
    if unknown := sorted(str(word) for word in words if word not in valid):
        raise InputError(f"{problem} '{unknown[0]}'. {nearest(unknown[0], valid)}")
