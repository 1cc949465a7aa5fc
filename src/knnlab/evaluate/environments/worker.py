"""The process that runs a model in its own environment, and answers its proxy.

knnlab is not installed there. This module and those that it imports are read from the job's copy,
so they must need only NumPy 1.26, SciPy 1.12 and pandas 2.
"""

import inspect
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from typing import Any

from knnlab.core import opened, user_code, user_files
from knnlab.core.errors import InputError, require_among
from knnlab.evaluate import models
from knnlab.evaluate.environments.requirements import adapter_of
from knnlab.evaluate.environments.wire import Wire
from knnlab.recommend.context import Context, needs_of, require_context

METHODS = (
    *("fit", "scores", "scores_new", "ceilings", "explain", "explain_new", "similar"),
    *("predict", "predict_proba", "decision_function"),
)
VALUES = "takes_items", "chosen_", "classes_"
ADAPTER = "knnlab_adapter"  # the name of its module, as its file has that of the library


class Host:
    """Holds the models that have a proxy, each under a number. Public methods answer calls."""

    def __init__(self, connection: socket.socket, model: str) -> None:
        self.wire, self._model = Wire(connection, self._answer), model
        self._held: dict[int, Any] = {}
        self._numbers = count()
        self._context: dict[str, Any] = {}
        self._opened: list[opened.Access] = []

    def load(self, threads: int) -> dict[str, Any]:
        """What planning would read from the model's class."""
        if adapter := adapter_of(self._model):
            self._make = _adapted(adapter, self._model.partition(":")[2], threads)
        else:
            self._make = models.load(self._model)
        parameters = inspect.signature(self._make).parameters.values()
        defaults = models.defaults_of(self._make)
        return {
            "name": self._make.__name__,
            "parameters": [
                p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            ],
            "takes_any": any(p.kind is p.VAR_KEYWORD for p in parameters),
            "defaults": {
                n: v for n, v in defaults.items() if isinstance(v, str | float | int | None)
            },
            "space": getattr(self._make, "space", None),
            "explains": bool(getattr(self._make, "explain", None)),
        }

    def build(self, point: dict[str, Any]) -> list[Any]:
        model = self._make(**point)
        if hasattr(model, "fit") and hasattr(model, "scores") and needs_of(model) is not None:
            require_context(model)
        return self._hold(model)

    def run(self, number: int, method: str, arguments: list[Any], changes: Any) -> Any:
        """`changes` makes a context from the last one. A fit gives what the model now has."""
        model = self._held[number]
        if changes is not None:
            self._context |= changes
            context = Context(**self._context)
            context.validate = self._validate if self._context["validate"] else None
            arguments.append(context)
        result = getattr(model, method)(*arguments)
        return _attributes(model) if method == "fit" else result

    def note(self, access: opened.Access) -> None:
        self._opened.append(access)

    def _validate(self, candidate: object) -> float:
        return self.wire.call("validate", *self._hold(candidate))

    def _hold(self, model: object) -> list[Any]:
        """Its number, its name and its attributes."""
        self._held[number := next(self._numbers)] = model
        is_adapter = type(model).__module__ == ADAPTER
        return [number, (self._make if is_adapter else type(model)).__name__, _attributes(model)]

    def _answer(self, dropped: list[int], request: str, *arguments: Any) -> Any:
        for number in dropped:
            del self._held[number]
        try:
            return getattr(self, request)(*arguments)
        finally:
            accesses, self._opened = dict.fromkeys(self._opened), []
            if own := [(str(path), flags) for path, flags in accesses if user_files.is_users(path)]:
                self.wire.call("opened", own)


def _attributes(model: object) -> dict[str, Any]:
    values = {name: getattr(model, name, None) for name in VALUES}
    if hasattr(model, "scores") and (needs := needs_of(model)) is not None:
        values["needs"] = sorted(needs)
    return {
        "methods": [name for name in METHODS if getattr(model, name, None) is not None],
        "values": {name: value for name, value in values.items() if value is not None},
    }


def _adapted(file: Path, name: str, threads: int) -> Callable[..., Any]:
    """What makes a library's model from a seed and the library's own parameters."""
    spec = spec_from_file_location(ADAPTER, file)
    assert spec and spec.loader
    adapter = sys.modules[ADAPTER] = module_from_spec(spec)
    try:
        spec.loader.exec_module(adapter)
    except Exception as error:
        raise InputError(f"{file.stem} cannot be imported: {user_code.described(error)}") from error
    require_among([name], adapter.models(), f"{file.stem} has no model")
    known = adapter.parameters(name)

    def make(seed: int, **parameters: Any) -> Any:
        require_among(parameters, known, "There is no parameter")
        return adapter.Adapter(name, parameters, seed, threads)

    make.__name__ = name
    return make


def main(descriptor: int, model: str) -> None:
    # The job learns of a crash when the socket closes, so no process of the model's may hold it.
    os.set_inheritable(descriptor, False)
    null = os.open(os.devnull, os.O_RDWR)
    os.register_at_fork(after_in_child=lambda: os.dup2(null, descriptor, inheritable=False))
    for name in [name for name in sys.modules if name.partition(".")[0] == "knnlab"]:
        del sys.modules[name]  # a model must not come to rely on the parts that happen to work here
    del sys.argv[1:]  # which some libraries would read as their own settings
    sys.path.append(str(Path.cwd()))
    user_files.import_from_source()
    host = Host(socket.socket(fileno=descriptor), model)
    with suppress(EOFError, ConnectionError), user_code.beside(model), opened.listening(host.note):
        host.wire.serve()
