"""Fetching a file: a local copy first, then its address. Nothing unverified is kept."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import pooch
from requests.exceptions import HTTPError, SSLError
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from knnlab.core.errors import InputError
from knnlab.data.sources import local
from knnlab.data.sources.catalogue import SOURCES
from knnlab.data.sources.origins import Origin

ATTEMPTS = 3
TIMEOUT_SECONDS = 20
LONGEST_WAIT_SECONDS = 120
LFS_POINTER = b"version https://git-lfs."
WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|\?xml|html|head|body|title|h1)", re.I)


class Hopeless(Exception):
    """Not a ValueError, after which pooch would try again."""


def fetch(dataset: str, origin: Origin, sha256: str | None, max_megabytes: float) -> Path:
    """A checked copy of the file, downloaded into data/ if there is none."""
    if found := local.find(origin.local_name) or _same_bytes(origin.file_name, sha256):
        try:
            _check(found, origin, sha256)
        except InputError as error:
            raise InputError(
                f"{dataset}: {found} is refused: {error} Replace or remove it."
            ) from error
        return found

    def download(url: str, partial: str, _: object) -> None:
        Path(partial).unlink(missing_ok=True)  # pooch made it readable by its owner alone
        try:
            _downloader(origin.file_name, max_megabytes)(url, partial, None)
        except HTTPError as error:
            if error.response is not None:
                _wait_as_asked(error.response.headers.get("Retry-After"))
            raise
        _check(Path(partial), origin, sha256)

    name, target = origin.file_name, local.DATA / origin.local_name
    cache = pooch.Pooch(
        origin.keep_in, "", {name: None}, {name: origin.location}, retry_if_failed=ATTEMPTS - 1
    )
    try:
        cache.fetch(name, downloader=download)
    except (OSError, ValueError, Hopeless) as error:  # the HTTP library's errors are OSErrors
        cause = str(error)
        if isinstance(error, SSLError):
            cause = f"the server's certificate was not accepted, and may have lapsed. {cause}"
        raise InputError(
            f"{dataset} could not be downloaded from {origin.location}\n  Cause: {cause}\n"
            f"  Set `url:` under datasets.{dataset} to a mirror, or fetch the file yourself and "
            f"save it as {target}, or leave the dataset out with:\n"
            f"  snakemake --cores 8 --config 'skip=[{dataset}]'"
        ) from error
    return target


def _wait_as_asked(retry_after: str | None) -> None:
    try:
        seconds = Retry().parse_retry_after(retry_after or "0")
    except InvalidHeader:
        return
    if seconds > LONGEST_WAIT_SECONDS:
        raise Hopeless(f"The server asks to be tried again in {seconds / 60:.0f} minutes.")
    time.sleep(seconds)


def _same_bytes(name: str, sha256: str | None) -> Path | None:
    """Only a checksum shows that a local file of the same name is the one at the address."""
    found = local.find(name) if sha256 else None
    return found if found and pooch.file_hash(str(found)) == sha256 else None


def _check(path: Path, origin: Origin, sha256: str | None) -> None:
    actual = pooch.file_hash(str(path))
    if sha256 and actual != sha256:
        raise InputError(f"its SHA-256 is {actual}, not {sha256}.")
    with path.open("rb") as file:
        start = file.read(1000)
    if not start or WEB_PAGE.match(start):
        raise InputError("it is a web page, and not the data." if start else "it is empty.")
    if start.startswith(LFS_POINTER):
        raise InputError("it is a Git LFS pointer, and not the data that it points to.")
    if origin.source and actual != SOURCES[origin.source].sha256:
        from knnlab.data.sources import corpora, published, published_splits, sequences

        if SOURCES[origin.source].files:
            sequences.content(origin.source, origin.part, path)
        elif origin.source in corpora.READERS:
            corpora.content(origin.source, origin.part, path)
        elif origin.part:
            published_splits.load(origin.source, origin.part, path)
        else:
            published.load(origin.source, str(path))


def _downloader(name: str, max_megabytes: float) -> Callable[[str, str, None], None]:
    class LimitedBar(tqdm):
        def update(self, n: float = 1) -> None:
            super().update(n)
            if max(self.n, self.total) > max_megabytes * 1e6:
                raise Hopeless(f"It is larger than `max_megabytes` ({max_megabytes:g}).")

        def __bool__(self) -> bool:  # pooch skips a bar that is false, as one with no total is
            return True

    bar = LimitedBar(desc=name, total=0, unit="B", unit_scale=True, delay=0.2)
    return pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)
