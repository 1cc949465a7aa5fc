"""Whether a user's model went past its context, to files that hold the answers."""

import filecmp
from collections.abc import Sequence
from pathlib import Path

from knnlab.core import opened
from knnlab.core.errors import InputError
from knnlab.data.sources import local

ADVICE = "Declare `needs`, and knnlab gives it order, times, ratings and items, cut to the split."


def opened_data(who: str, split: Path, data: Sequence[str], declared: Sequence[str]) -> bool:
    """Whether it opened or declares a file of `data`, or a copy. A split's file is an error."""
    inside = [file for name in declared for file in (Path(name), *Path(name).rglob("*"))]
    files = [path.resolve() for path in (*opened.by_models, *inside)]
    opened.by_models.clear()
    work = next((folder for folder in split.resolve().parents if folder.name == "work"), None)
    places = [Path(found).resolve() for name in data for found in (name, local.find(name)) if found]
    for file in files:
        is_cut = work is not None and file.is_relative_to(work) and file.suffix == ".pickle"
        if is_cut or file == split.resolve():
            raise InputError(
                f"{who} opened {file.name} in results/work/, which holds test data. {ADVICE}"
            )
    return any(_holds(file, place) for file in files for place in places)


def _holds(file: Path, data: Path) -> bool:
    if file.is_relative_to(data):
        return True
    return file.is_file() and data.is_file() and filecmp.cmp(file, data, shallow=False)
