"""Loading what `file.py:Name` or `package.Name` names, and saying where that code fails."""

import hashlib
import pkgutil
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from knnlab.core.errors import InputError, nearest
from knnlab.core.places import PACKAGE, located, portable

PREFIX = "knnlab_user_"  # of the package that stands for a folder
# Each folder that code was loaded from, with those of its modules whose names another has too.
_namesakes: dict[Path, dict[str, ModuleType]] = {}


def is_built_in(make: object) -> bool:
    """Whether this is exactly one of our classes. A user's subclass may do anything."""
    return isinstance(make, type) and make.__module__.startswith("knnlab.")


def is_reference(name: str) -> bool:
    """Whether the config names someone's own code, and not one of knnlab's kinds."""
    return ":" in name or name.endswith(".py")


def locate(reference: str) -> tuple[str, str]:
    """The file or module that holds something, and its name there."""
    home, _, name = reference.rpartition(":" if ":" in reference else ".")
    if reference.endswith(".py"):
        raise InputError(f"Name the class or function too, as '{reference}:Name'.")
    if home.endswith(".py") and not located(home).is_file():
        raise InputError(f"The file {home}, which should hold {name}, does not exist.")
    return home, name


def load(reference: str) -> Any:
    home, name = locate(reference)
    try:
        with beside(reference):
            module = _run(located(home).resolve()) if home.endswith(".py") else import_module(home)
    except (Exception, SystemExit) as error:
        raise InputError(f"{home} cannot be imported: {described(error)}") from error
    if not hasattr(module, name):
        raise InputError(f"{home} has no '{name}'. {nearest(name, dir(module))}")
    return getattr(module, name)


@cache
def _run(path: Path) -> ModuleType:
    """As a module of a package for its folder, so that `from . import helper` works too."""
    package = f"{PREFIX}{hashlib.sha256(bytes(path.parent)).hexdigest()[:8]}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(path.parent)]
    name = f"{package}.{path.stem.replace('.', '_')}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(path), package
        try:  # from its source: a .pyc is trusted on a size and a time, which an edit can keep
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def send_by_value(thing: object) -> None:
    """joblib's processes cannot import a user's file by the name that it has here."""
    package = getattr(thing, "__module__", "").partition(".")[0]
    if not package.startswith(PREFIX):
        return
    for pickler in "cloudpickle", "joblib.externals.cloudpickle":
        with suppress(ImportError):  # joblib has its own copy up to 1.5
            import_module(pickler).register_pickle_by_value(sys.modules[package])


@contextmanager
def beside(reference: str) -> Iterator[None]:
    """Let a file import the modules beside it, even if another's folder has the same names."""
    home = reference.rpartition(":")[0]
    if not home.endswith(".py"):
        yield
        return
    folder = located(home).resolve().parent
    if folder not in _namesakes:
        sys.path.append(str(folder))
    own, others = _namesakes.setdefault(folder, {}), {Path.cwd(), *_namesakes} - {folder}
    shared = _modules_in(folder) & set().union(*map(_modules_in, others))

    def take_out(folders: set[Path]) -> dict[str, ModuleType]:
        names = [name for name in sys.modules if name.partition(".")[0] in shared]
        found = [name for name in names if _lies_in(sys.modules[name], folders)]
        return {name: sys.modules.pop(name) for name in found}

    if not shared:
        yield
        return
    hidden = take_out(others)
    sys.modules.update(own)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        own |= take_out({folder})
        sys.modules.update(hidden)


@cache
def _modules_in(folder: Path) -> set[str]:
    return {module.name for module in pkgutil.iter_modules([str(folder)])}


def _lies_in(module: ModuleType, folders: set[Path]) -> bool:
    file = Path(getattr(module, "__file__", None) or "/").resolve()
    depth = module.__name__.count(".") + (file.stem == "__init__")
    return bool(folders.intersection(file.parents[depth : depth + 1]))


@contextmanager
def running(reference: str, who: str = "", is_foreign: bool = False) -> Iterator[None]:
    """Say whom an error is about. Only an error in knnlab's own code keeps its traceback."""
    is_foreign = is_foreign or is_reference(reference)
    prefix = f"{who or reference}: " if who or is_foreign else ""
    try:
        with beside(reference):
            yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from error
    except (Exception, SystemExit) as error:
        if not is_foreign:
            raise
        raise InputError(f"{prefix}{described(error)}") from error


def described(error: BaseException) -> str:
    """The error, with the last line that led to it outside knnlab and the installed libraries."""
    libraries = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    place = ""
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        is_library = any(map(file.is_relative_to, [*libraries, PACKAGE]))
        if frame.line and (file.parent in _namesakes or not is_library):
            place = f" ({portable(file)}, line {frame.lineno}: {frame.line})"
    return f"{type(error).__name__}: {error}{place}"
