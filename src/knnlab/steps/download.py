import shutil
from pathlib import Path

from pooch import file_hash

from knnlab.data import published
from knnlab.data.catalogue import SOURCES
from knnlab.data.download import fetch
from knnlab.errors import InputError


def run(
    inputs: list[Path],
    outputs: list[Path],
    dataset: str,
    url: str,
    source: str | None,
    keep_in: str,
    sha256: str | None,
    max_megabytes: float,
) -> None:
    def check(path: Path) -> None:
        actual = file_hash(str(path))
        if sha256 and actual != sha256:
            raise InputError(f"its SHA-256 is {actual}, not {sha256}.")
        if source and actual != SOURCES[source].sha256:
            published.require_pinned(source, published.read(source, path))

    found = fetch(dataset, url, outputs[0].name, Path(keep_in), check, max_megabytes * 1e6)
    shutil.copyfile(found, outputs[0])
    print(f"{dataset}: using {found}")
