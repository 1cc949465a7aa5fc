"""Which libraries a job loaded, and whether they still have the same versions."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from knnlab.core.places import portable

DRAWING_STEP = "report"
# No other step's result depends on these, although it may have them loaded.
FOR_DRAWING = {"matplotlib", "mpl_toolkits", "contourpy", "cycler", "fontTools", "kiwisolver"}
FOR_DRAWING |= {"PIL", "pyparsing", "seaborn", "plotly"}


def loaded(step: str) -> tuple[dict[str, str], list[str]]:
    """Each library's version, and the folders outside this environment that any of them lie in."""
    tops = {name.partition(".")[0] for name in list(sys.modules)} - sys.stdlib_module_names
    tops -= {"knnlab"} if step == DRAWING_STEP else {"knnlab", *FOR_DRAWING}
    found = [library for library in distributions() if tops & _tops(library.read_text("RECORD"))]
    folders = {Path(str(library.locate_file(""))).resolve() for library in found}
    outside = [
        str(portable(f)) for f in folders if not f.is_relative_to(Path(sys.prefix).resolve())
    ]
    # Of two with one name, Python imports the first.
    described = [library.metadata for library in reversed(found)]  # each reading parses a file
    return {about["Name"]: about["Version"] for about in described}, sorted(outside)


def _tops(record: str | None) -> set[str]:
    """A library's modules. This is much quicker than `packages_distributions`."""
    return set(re.findall(r"\n(\w+)[/.]", f"\n{record}")) - {"__pycache__"}


def are_unchanged(versions: dict[str, str], folders: Sequence[str]) -> bool:
    return all(_version(name, *folders) == version for name, version in versions.items())


@cache
def _version(name: str, *folders: str) -> str | None:
    found = next(iter(distributions(name=name, path=[*folders, *sys.path])), None)
    return found.version if found else None
