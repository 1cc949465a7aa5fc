"""What a job really reads: our modules, and the user's modules and files however they are found."""

import json
import os
import re
import sys
from functools import cache
from importlib import machinery
from pathlib import Path
from types import CodeType

from knnlab.core.places import PACKAGE, located, portable
from knnlab.workflow.runner.digests import Digests
from knnlab.workflow.runner.seals import OURS, RESULTS

INSTALLED = tuple(f"{Path(prefix).resolve()}/lib" for prefix in (sys.prefix, sys.base_prefix))
NOT_SOURCES = {"site-packages", "dist-packages", "__pycache__", ".snakemake"}
TEMPLATES = "templates"


class Watch:
    """Notes the user's files as they are opened, in a journal that outlives a kill."""

    def __init__(self, known: list[str], journal: Path) -> None:
        self.files, self._written, self._journal = set(known), set[str](), journal
        self.has_code = any(name.endswith(".py") for name in known)
        self._folders = {
            Path.cwd(),
            *(located(n).resolve().parent for n in known if n.endswith(".py")),
        }
        self._is_on = False
        self._runner = set(_loaded().values())  # which computes no result

    def start(self) -> None:
        if self.has_code:
            import_from_source()
            self._is_on = True
            sys.addaudithook(self._on_event)

    def stop(self) -> list[str]:
        """Every source of the job, by its name in a seal."""
        self._is_on = False
        ours = set()
        for file in set(_loaded().values()) - self._runner:
            path = Path(file).absolute()
            if path.is_relative_to(PACKAGE):
                ours |= {path, *(path.parent / TEMPLATES).glob("*.*")}
            elif self.has_code and _is_users(path):
                self.files.add(str(portable(path)))
        named = {f"{OURS}{path.relative_to(PACKAGE)}" for path in ours}
        return sorted(named | (self.files - self._written))

    def packages(self) -> dict[str, str]:
        """The versions of the libraries that a job with a user's code has imported."""
        if not self.has_code:
            return {}
        from importlib.metadata import distributions

        # Searching the text of each list of files is much quicker than `packages_distributions`.
        tops = {name.partition(".")[0] for name in _loaded()} - sys.stdlib_module_names
        owned = re.compile(rf"^({'|'.join(map(re.escape, tops))})[/.]", re.M)
        found = [d for d in distributions() if owned.search(d.read_text("RECORD") or "")]
        return {library.name: library.version for library in reversed(found)}

    def _on_event(self, event: str, arguments: tuple[object, ...]) -> None:
        if event != "open" or not self._is_on or not isinstance(arguments[0], str | Path):
            return
        path, flags = Path(arguments[0]).resolve(), arguments[2]
        is_near = path.suffix == ".py" or any(map(path.is_relative_to, self._folders))
        if not is_near or not _is_users(path) or path.is_relative_to(Path(RESULTS).resolve()):
            return
        name = str(portable(path))
        if isinstance(flags, int) and flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(name)  # a log or a cache, and no source
        elif name not in self.files and path.is_file():
            self.files.add(name)
            with self._journal.open("a") as journal:
                print(json.dumps([name, Digests()(path)]), file=journal)


def _loaded() -> dict[str, str]:
    """Each module's file. Making paths of these thousands would take a quarter of a short job."""
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in list(sys.modules.items())
    }
    return {name: file for name, file in files.items() if isinstance(file, str)}


def _is_users(path: Path) -> bool:
    is_library = NOT_SOURCES.intersection(path.parts) or str(path.resolve()).startswith(INSTALLED)
    return not is_library and not path.is_relative_to(PACKAGE)


@cache
def import_from_source() -> None:
    """A .pyc is trusted by its source's size and second, which a quick edit leaves as they were."""

    class FromSource(machinery.SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType | None:
            if _is_users(Path(self.path).absolute()):
                return self.source_to_code(self.get_data(self.path), self.path)
            return super().get_code(fullname)

    hook = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (FromSource, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()
