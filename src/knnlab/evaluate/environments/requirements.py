"""What a model's environment is to hold: its `requirements`, or else its library's pins."""

import hashlib
import re
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

from knnlab.core import user_code
from knnlab.core.errors import InputError, nearest
from knnlab.core.places import PACKAGE

ADAPTERS = PACKAGE / "libraries"
PINS = "envs/pins"  # where an archive keeps what each set of requirements resolved to
# A change in what these lines point to would rebuild nothing, and no archive would hold it.
ELSEWHERE = re.compile(r"-[rce]|--(requirement|constraint|editable)|[./~]")
CREDENTIAL = re.compile(r"https?://[^/\s$]+@")

Written: TypeAlias = list[str] | str | None  # lines for pip, or the name of a file of them


def adapter_of(model: str) -> Path | None:
    """The file that runs `library:Model`. None for any other model, `module:Class` too."""
    library, colon, name = model.partition(":")
    if not (colon and library.isidentifier()):
        return None
    adapters = {file.stem: file for file in ADAPTERS.glob("[!_]*.py")}
    if library in adapters or find_spec(library) or Path(f"{library}.py").is_file():
        return adapters.get(library)
    raise InputError(
        f"There is no library '{library}'. {nearest(library, adapters)} "
        f"A class in a package of the model's `requirements` is written {library}.{name}."
    )


def of(model: str, written: Written) -> list[str] | None:
    """Lines for pip, alike for the same set. None if the model runs in knnlab's environment."""
    adapter = adapter_of(model)
    if written is None:
        return _tidied(_read(adapter.with_suffix(".txt"))) if adapter else None
    if user_code.locate(model)[0] in ("", "knnlab"):
        raise InputError(f"{model} is knnlab's own, and takes no `requirements`.")
    return _tidied(_read(Path(written)) if isinstance(written, str) else "\n".join(written))


def key(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def pins_file(lines: list[str]) -> str:
    return f"{PINS}/{key(lines)}.txt"


def archived_pins(lines: list[str]) -> list[str]:
    """The versions to which the archive that is unpacked here holds these requirements."""
    file = Path(pins_file(lines))
    return _tidied(_read(file)) if file.exists() else []


def pins(versions: Mapping[str, str]) -> list[str]:
    """Without a build's label, as in 2.13.0+cpu, which no public index may carry."""
    return [f"{name}=={version.partition('+')[0]}" for name, version in sorted(versions.items())]


def normal(name: str) -> str:
    """The one spelling of a package's name."""
    return re.sub(r"[-_.]+", "-", name).lower()


def _read(file: Path) -> str:
    if not file.is_file():
        raise InputError(
            f"`requirements` names the file {file}, which does not exist. "
            "Packages are written as a list."
        )
    return file.read_text("utf-8-sig", "replace")


def _tidied(text: str) -> list[str]:
    """Without comments. pip's options come first, and keep their order."""
    bare = (re.sub(r"(^|\s)#.*", "", line) for line in text.replace("\\\n", " ").splitlines())
    lines = [line.strip() for line in bare if line.strip()]
    for line in lines:
        if CREDENTIAL.search(line):
            raise InputError(
                "an address in its `requirements` holds a credential, which would be published. "
                "Put it in pip's configuration, or write ${NAME} for a variable that holds it."
            )
        if ELSEWHERE.match(line):
            raise InputError(
                f"its `requirements` hold '{line}', which points to other files. List the packages "
                "themselves. Code of your own needs no installing if it lies beside the model."
            )
    options = [line for line in lines if line.startswith("-")]
    return [*options, *sorted({*lines} - {*options})]
