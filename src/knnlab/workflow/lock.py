"""One run per folder. The system frees this lock when the process dies, however it dies."""

import fcntl
import os
import shutil
from pathlib import Path

from knnlab.errors import InputError


def acquire(results: str) -> None:
    """Take the lock for the life of this process, and clear what a killed run left half-written."""
    descriptor = os.open(".snakemake/knnlab.lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(
            "another run is at work in this folder. Wait for it, or use --directory."
        ) from None
    for folder in (results, "data"):
        for leftover in list(Path(folder).rglob(".partial-*")):
            shutil.rmtree(leftover, ignore_errors=True)
