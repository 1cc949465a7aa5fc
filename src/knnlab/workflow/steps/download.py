"""Fetch all of a dataset's remote files into one folder."""

import shutil
from pathlib import Path

from knnlab.data.settings import parse
from knnlab.data.sources.download import fetch
from knnlab.data.sources.origins import origins


def run(*, files: Path, dataset: str, settings: dict[str, object]) -> None:
    data = parse(settings)
    files.mkdir(parents=True, exist_ok=True)
    for role, origin in origins(data).items():
        if origin.is_remote:
            sha256 = data.sha256 if role == "main" else None
            found = fetch(dataset, origin, sha256, data.max_megabytes)
            copy = origin.downloaded(files, role)
            copy.parent.mkdir()
            shutil.copyfile(found, copy)
            print(f"{dataset}: using {found}")
