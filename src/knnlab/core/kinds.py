"""A protocol, measure, search or exhibit is found by the name of its file, or is a user's own."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from knnlab.core import user_code
from knnlab.core.errors import InputError, nearest


@cache
def names(package: str) -> list[str]:
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [module.name for module in found if module.name != "base" and module.name[0] != "_"]


def module_of(package: str, name: object, what: str) -> ModuleType:
    if name not in names(package):
        raise InputError(f"There is no {what} '{name}'. {nearest(name, names(package))}")
    return import_module(f"{package}.{name}")


def classes_in(module: ModuleType, base: type) -> list[Any]:
    own = [c for c in vars(module).values() if getattr(c, "__module__", "") == module.__name__]
    return [c for c in own if isinstance(c, type) and issubclass(c, base)]


def class_of(package: str, kind: object, base: type, what: str, extends: str) -> Any:
    """The class that the config names. A user's must derive from `extends`, and be complete."""
    if not (isinstance(kind, str) and user_code.is_reference(kind)):
        [built_in] = classes_in(module_of(package, kind, what), base)
        return built_in
    found = user_code.load(kind)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{kind} must be a subclass of {extends}, from knnlab.extend.")
    if inspect.isabstract(found):
        lacking = " and ".join(sorted(vars(found)["__abstractmethods__"]))
        raise InputError(f"{kind} needs the method {lacking}.")
    return found


def sentence_of(thing: object, what: str) -> str:
    """Its class's own docstring, for the methods."""
    return " ".join((type(thing).__doc__ or f"The {what} is {type(thing).__name__}.").split())
