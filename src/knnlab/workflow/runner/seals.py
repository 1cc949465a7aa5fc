"""Every result carries a seal: the settings, inputs, code and libraries that it was made from.

Seals lie among the results, and so hold wherever those are copied. Planning reruns a job whose
seal is broken, and a step checks the seals behind its inputs before it writes anything.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.core.files import write_whole
from knnlab.core.places import PACKAGE, located
from knnlab.workflow.runner import libraries
from knnlab.workflow.runner.digests import UNHASHED, Digests, of_value
from knnlab.workflow.runner.requests import flat

RESULTS = "results"
FOLDER = Path(RESULTS, "work/seals")
OURS = "knnlab:"  # marks a file of the package, wherever that is installed
LISTING = "listing:"  # marks a folder of which only the names in it were read

Hashes = dict[str, str | None]


@dataclass
class Seal:
    job: str
    recipe: str  # a digest of the step and its settings
    inputs: Hashes
    outputs: Hashes
    sources: Hashes  # the code and the user's files that the job read
    packages: dict[str, str]  # the versions of the libraries that it loaded
    package_folders: list[str]  # where any of them lie outside its environment
    cost: dict[str, float]

    def write(self) -> None:
        """One copy per output. Planning reads the first output's, so that comes last."""
        text = json.dumps(asdict(self))
        for output in reversed(self.outputs):
            write_whole(_file(output), text)


def read(output: str | Path) -> Seal | None:
    try:
        return Seal(**json.loads(_file(output).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def source_path(source: str) -> Path:
    if source.startswith(OURS):
        return PACKAGE / source.removeprefix(OURS)
    return located(source.removeprefix(LISTING))


def source_digest(source: str, digests: Digests) -> str | None:
    path = source_path(source)
    if not (source.startswith(LISTING) and path.is_dir()):
        return digests(path)
    names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".")}
    return of_value(sorted(names - {RESULTS, *UNHASHED}))


class Inspector:
    """Checks seals against the files as they are now. Each file is looked at once."""

    def __init__(self, digests: Digests, sees_libraries: bool = True) -> None:
        self._digests, self._sees_libraries = digests, sees_libraries
        self._seen: Hashes = {}

    def is_intact(self, first_output: str, recipe: str, inputs: list[str | list[str]]) -> bool:
        seal = read(first_output)
        names = flat({str(at): value for at, value in enumerate(inputs)})
        if seal is None or seal.recipe != recipe or set(names) != set(seal.inputs):
            return False
        if self._sees_libraries and not libraries.are_unchanged(
            seal.packages, seal.package_folders
        ):
            return False
        return not self._changed(seal.sources | seal.inputs | seal.outputs)

    def require_current(self, inputs: Iterable[str]) -> None:
        """Refuse results that are damaged, or whose code or data has changed since."""
        made = [name for name in inputs if _is_result(name)]
        for name in made:
            seal = read(name)
            if seal is None or self._changed({name: seal.outputs.get(name)}):
                raise InputError(f"{name} is not as its job left it. Run the same command again.")
        for seal in behind(made):
            if changed := self._changed(seal.sources):
                raise edited(changed)

    def digest(self, name: str) -> str | None:
        if name not in self._seen:
            self._seen[name] = source_digest(name, self._digests)
        return self._seen[name]

    def _changed(self, hashes: Hashes) -> str | None:
        return next((name for name, digest in hashes.items() if self.digest(name) != digest), None)


def edited(source: str) -> InputError:
    return InputError(f"{source_path(source)} changed during the run. Run the same command again.")


def behind(outputs: Iterable[str | Path]) -> Iterator[Seal]:
    """The seals of all the jobs that led to these files, each once."""
    pending, seen = [str(output) for output in outputs], set[str]()
    while pending:
        if (name := pending.pop()) not in seen and (seal := read(name)):
            seen.update(seal.outputs)
            pending += seal.inputs
            yield seal


def sources(*outputs: str | Path) -> tuple[list[Path], dict[str, str]]:
    """The user's files that the jobs behind these results read, and their libraries' versions."""
    found = list(behind(outputs))
    names = {name for seal in found for name in seal.sources if not name.startswith(OURS)}
    files = {Path(name.removeprefix(LISTING)) for name in names}
    return sorted(files), dict(sorted(pair for seal in found for pair in seal.packages.items()))


def _is_result(name: str) -> bool:
    return Path(name).parts[0] == RESULTS


def _file(output: str | Path) -> Path:
    return FOLDER / f"{of_value(str(output), 24)}.json"
