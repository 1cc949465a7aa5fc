"""What the steps that fit recommenders share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from knnlab.data import store
from knnlab.errors import InputError
from knnlab.evaluate.splits import Split


def outer_split(train: Path, test: Path) -> Split:
    return Split(store.load(train)["train"], **store.load(test))


@contextmanager
def naming(key: dict[str, Any]) -> Iterator[None]:
    """Say which algorithm an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{key['algorithm']} on {key['dataset']}: {error}") from error
