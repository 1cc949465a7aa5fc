"""Where knnlab lies, and names for files that stay the same when a folder is moved."""

import re
from pathlib import Path

import knnlab

PACKAGE = Path(knnlab.__file__).parent
HOME = Path(knnlab.SNAKEFILE).parent  # the workflow: a checkout's root, or a folder in the wheel
STUDIES = "studies"


def located(name: str | Path) -> Path:
    """The file of this name. As in the config, the run's studies/ lies over knnlab's own."""
    path = Path(name)
    is_shipped = path.parts[:1] == (STUDIES,) and not path.exists() and (HOME / path).exists()
    return HOME / path if is_shipped else path


def portable(path: Path) -> Path:
    """The name under which `located` finds the file, relative wherever it can be."""
    whole = path.absolute()  # a link keeps its name, as it may be pointed elsewhere
    if whole.is_relative_to(HOME / STUDIES):
        return whole.relative_to(HOME)
    return whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole


def without_home(text: str) -> str:
    """A message that may be kept in records, which get published."""
    for folder, name in (Path.cwd(), ""), (Path.home(), "~/"):
        text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}/", name, text)
    return text
