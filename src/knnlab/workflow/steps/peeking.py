"""Whether a user's model went past its context, to files that hold the answers."""

from collections.abc import Sequence
from pathlib import Path

from knnlab.core import opened
from knnlab.core.errors import InputError
from knnlab.data.sources import local

ADVICE = "Declare `needs`, and knnlab gives it order, times, ratings and items, cut to the split."


def opened_data(who: str, split: Path, data: Sequence[str], declared: Sequence[str]) -> bool:
    """Whether it opened one of the files in `data`, or declares one. A split's file is an error."""
    files = [path.resolve() for path in (*opened.by_models, *map(Path, declared))]
    opened.by_models.clear()
    work = next((folder for folder in split.resolve().parents if folder.name == "work"), None)
    places = [Path(found).resolve() for name in data for found in (name, local.find(name)) if found]
    for file in files:
        is_cut = work is not None and file.is_relative_to(work) and file.suffix == ".pickle"
        if is_cut or file == split.resolve():
            raise InputError(
                f"{who} opened {file.name} in results/work/, which holds test data. {ADVICE}"
            )
    return any(file.is_relative_to(place) for file in files for place in places)
