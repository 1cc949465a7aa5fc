"""A protocol, a measure or a search is found by the name of its file."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from knnlab.errors import InputError, nearest

T = TypeVar("T")


@cache
def names(package: str) -> list[str]:
    found = pkgutil.iter_modules(import_module(package).__path__)
    return [module.name for module in found if module.name != "base"]


def module_of(package: str, name: object, what: str) -> ModuleType:
    if name not in names(package):
        raise InputError(f"There is no {what} '{name}'. {nearest(name, names(package))}")
    return import_module(f"{package}.{name}")


def class_in(module: ModuleType, base: type[T]) -> type[T]:
    """The one subclass of `base` that the module defines."""
    own = [c for c in vars(module).values() if getattr(c, "__module__", "") == module.__name__]
    [found] = [c for c in own if isinstance(c, type) and issubclass(c, base)]
    return found
