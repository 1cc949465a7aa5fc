"""One run per folder. The system frees this lock when the process dies, however it dies."""

import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from knnlab.core.errors import InputError
from knnlab.core.files import PARTIAL

LOCK = FileLock(".snakemake/knnlab.lock", blocking=False, thread_local=False)


def acquire(results: str) -> None:
    """Take the lock for the life of this process, and clear what a killed run left half-written."""
    try:
        LOCK.acquire()
    except Timeout:
        raise InputError(
            "another run is at work in this folder. Wait for it, or use --directory."
        ) from None
    for folder in (results, "data"):
        for leftover in list(Path(folder).rglob(f"{PARTIAL}*")):
            if leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
            else:
                leftover.unlink(missing_ok=True)
