"""What a job really reads: our modules, and the user's modules and files however they are found."""

import os
import re
import sys
import tempfile
import time
import traceback
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from knnlab.core import opened
from knnlab.core.places import PACKAGE, located, portable
from knnlab.core.user_files import import_from_source, is_users
from knnlab.workflow.runner.digests import Digests
from knnlab.workflow.runner.resumption import Resumption
from knnlab.workflow.runner.seals import LISTING, OURS, RESULTS, source_digest

TEMPLATES = "templates"
SYSTEM = "/dev", "/proc", "/run", "/sys"
CLOCK_TICK = 0.02  # seconds, by which a file's time may lag


class Watch:
    """Notes the user's files as they are opened. `own` are the job's inputs and outputs."""

    def __init__(self, known: list[str], own: list[Path], progress: Resumption) -> None:
        self._known, self._progress = known, progress
        self._own = [path.absolute() for path in own]
        code = [name for name in known if name.endswith(".py") and not name.startswith(OURS)]
        self._code = {str(located(name).resolve()) for name in code}
        self.has_code = bool(self._code)
        self._folders = {Path.cwd(), *(Path(file).parent for file in self._code)}
        self._written, self._writable = set[str](), set[str]()
        self._scratch, self._began = tempfile.gettempdir(), time.time() - CLOCK_TICK
        self._runner = set(_loaded().values())  # which computes no result

    def watching(self) -> AbstractContextManager[None]:
        if not self.has_code:
            return nullcontext()
        import_from_source()
        return opened.listening(self._note)

    def sources(self) -> list[str]:
        """Every source of the job, by its name in a seal. What the config names is always one."""
        found, ours = set(self._progress.read), set()
        for file in set(_loaded().values()) - self._runner:
            path = Path(file).absolute()
            if path.is_relative_to(PACKAGE):
                ours |= {path, *(path.parent / TEMPLATES).glob("*.*")}
            elif self.has_code and is_users(path):
                found.add(str(portable(path)))
        named = {f"{OURS}{path.relative_to(PACKAGE)}" for path in ours}
        return sorted(named | {*self._known} | found - self._logs_and_caches())

    def _logs_and_caches(self) -> set[str]:
        """The files that the job wrote, and the listings of the folders that they are in."""
        seen = self._progress.read
        open_to_change = [name for name in seen if name in self._writable or seen[name] is None]
        written = {name for name in open_to_change if source_digest(name, Digests()) != seen[name]}
        written |= self._written
        return written | {f"{LISTING}{folder}" for name in written for folder in Path(name).parents}

    def _note(self, access: opened.Access) -> None:
        path, flags = access
        if not is_users(path) or any(map(path.is_relative_to, self._own)):
            return
        near = (own.is_relative_to(f) for own in (path, path.resolve()) for f in self._folders)
        is_near = path.suffix == ".py" or any(near)
        if not is_near and self._is_transient(path):
            return
        # Libraries and knnlab itself list folders and open files too.
        is_certain = is_near and flags is not None and not path.is_relative_to(Path.cwd() / RESULTS)
        if not (is_certain or self._is_users_call()):
            return
        name = str(portable(path))
        if flags is None:
            self._progress.note(f"{LISTING}{name}")
        elif flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_RDWR and self._is_new(path)):
            self._written.add(name)
        elif path.is_file() or not path.exists():  # a file that is missing may appear
            self._writable |= {name} if flags & os.O_RDWR else set()
            self._progress.note(name)

    def _is_transient(self, path: Path) -> bool:
        """Whether it is the system's state, or scratch that this job has made."""
        if any(map(path.is_relative_to, SYSTEM)):
            return True
        is_scratch = path.is_relative_to(self._scratch)
        return is_scratch and (not path.exists() or self._is_new(path))

    def _is_new(self, path: Path) -> bool:
        """Whether this job has changed it. A worker tells of a file only after it has used it."""
        return path.exists() and path.stat().st_mtime > self._began

    def _is_users_call(self) -> bool:
        """Whether the user's code led here, and not knnlab's or an import's."""
        for frame, _ in traceback.walk_stack(sys._getframe(4)):  # from the call that opens
            file = frame.f_code.co_filename
            if file in self._code or (file[0] != "<" and is_users(Path(file))):
                return True
            if re.search("importlib|pkgutil", file) or Path(file).is_relative_to(PACKAGE):
                return False
        return True  # in a thread of its own


def _loaded() -> dict[str, str]:
    """Each module's file. Making paths of these thousands would take a quarter of a short job."""
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in list(sys.modules.items())
    }
    return {name: file for name, file in files.items() if isinstance(file, str)}
