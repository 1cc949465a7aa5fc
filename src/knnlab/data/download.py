"""Fetching a file: local copies first, then its address. Nothing unverified is kept."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pooch
from tqdm import tqdm

from knnlab.data import local
from knnlab.errors import InputError

ATTEMPTS = 3
TIMEOUT_SECONDS = 20
PAUSE_SECONDS = 1.0


def fetch(
    dataset: str, url: str, name: str, keep_in: Path, check: Callable[[Path], None], limit: float
) -> Path:
    """A copy of the file `name` that passes `check`, downloaded into `keep_in` if there is none."""
    target = keep_in / name
    if found := local.find(name) or (target if target.is_file() else None):
        try:
            check(found)
        except InputError as error:
            raise InputError(
                f"{dataset}: {found} is refused: {error} Replace or remove it."
            ) from error
        return found
    keep_in.mkdir(parents=True, exist_ok=True)
    for attempt in range(ATTEMPTS):
        time.sleep(attempt * PAUSE_SECONDS)
        with tempfile.TemporaryDirectory(dir=keep_in, prefix=".partial-") as scratch:
            try:
                partial = Path(scratch, name)
                _download(url, partial, limit)
                check(partial)
                return partial.replace(target)
            except (OSError, InputError) as error:  # the HTTP library's errors are OSErrors
                cause = error
        if isinstance(cause, TooLarge):
            break
    raise InputError(
        f"{dataset} could not be downloaded from {url}\n  Cause: {cause}\n"
        f"  Fetch it yourself and save it as {local.DATA / name}, or leave it out with:\n"
        f"  snakemake --cores 8 --config 'skip=[{dataset}]'"
    )


class TooLarge(InputError):
    """Trying again would not help."""


def _download(url: str, target: Path, limit: float) -> None:
    class LimitedBar(tqdm):
        def update(self, n: float = 1) -> None:
            super().update(n)
            if max(self.n, self.total) > limit:
                raise TooLarge(f"It is larger than `max_megabytes` ({limit / 1e6:g}).")

        def __bool__(self) -> bool:  # pooch skips a bar that is false, as one with no total is
            return True

    with LimitedBar(desc=target.name, total=0, unit="B", unit_scale=True, delay=0.2) as bar:
        pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)(url, str(target), None)
