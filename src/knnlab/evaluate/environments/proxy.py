"""Our side of a model that runs in a worker. It keeps the contract of any other model."""

import os
import socket
import subprocess
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

from knnlab.core import opened, processes
from knnlab.core.places import PACKAGE
from knnlab.evaluate.environments import worker
from knnlab.evaluate.environments.wire import Wire
from knnlab.recommend.context import Context

# The folder that holds knnlab may hold all our libraries, so it leaves the path again at once.
START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import knnlab; del sys.path[0]; "
    f"import {worker.__name__} as worker; worker.main(int(sys.argv[2]), sys.argv[3])"
)
# These would mix our libraries with its own, or have it compile them on every start.
NOT_INHERITED = "PYTHONPATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE"
SECONDS_TO_EXIT = 3


def load(model: str, python: Path) -> Callable[..., Any]:
    """Start a worker under this Python, and give what stands for the model's class."""
    remote = Worker(model, python)
    with opened.listening(opened.note_for_model):
        about = remote.call("load", int(os.environ.get("NUMBA_NUM_THREADS", 1)))

    def make(**point: Any) -> Proxy:
        return remote.proxy(*remote.call("build", point))

    make.__name__ = about["name"]
    signature = _signature(about["parameters"], about["defaults"], about["takes_any"])
    vars(make).update(__signature__=signature, space=about["space"], explain=about["explains"])
    return make


def _signature(names: list[str], defaults: dict[str, Any], takes_any: bool) -> Signature:
    """From which knnlab reads a model's parameters, their defaults and its seed."""
    parameters = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=defaults.get(name, Parameter.empty))
        for name in names
    ]
    if takes_any:
        parameters.append(Parameter("_others", Parameter.VAR_KEYWORD))
    return Signature(parameters)


class Worker:
    """The process, which ends when nothing refers to it any more, and at the latest with ours."""

    def __init__(self, model: str, python: Path) -> None:
        self._model, self._dropped = model, list[int]()
        self._context: dict[str, Any] = {}  # the last one that was sent
        self._validate: Callable[[Any], float] | None = None
        ours, theirs = socket.socketpair()
        flags = "-P", "-u", "-X", "faulthandler"
        command = [
            str(python),
            *flags,
            "-c",
            START,
            str(PACKAGE.parent),
            str(theirs.fileno()),
            model,
        ]
        variables = {name: os.environ[name] for name in os.environ.keys() - NOT_INHERITED}
        stack = ExitStack()
        with theirs:
            tether = processes.tethered(command, pass_fds=[theirs.fileno()], env=variables)
            self._process = stack.enter_context(tether)
        stack.callback(_dismiss, ours, self._process)
        self._close = weakref.finalize(self, stack.close)
        self._wire = Wire(ours, partial(Worker._answer, weakref.proxy(self)))

    def call(self, request: str, *arguments: Any) -> Any:
        dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
        try:
            return self._wire.call(dropped, request, *arguments)
        except (EOFError, OSError):
            self._close()
            how = processes.ending(self._process.returncode)
            raise ChildProcessError(f"the worker of {self._model} {how}.") from None
        except KeyboardInterrupt:
            self._close()  # or the next call would get this one's reply
            raise

    def run(self, number: int, method: str, arguments: list[Any]) -> Any:
        """Of a context, only what is new is sent: the items stay the same for every block."""
        if not (arguments and isinstance(arguments[-1], Context)):
            return self.call("run", number, method, arguments, None)
        *arguments, context = arguments
        changes = {n: v for n, v in vars(context).items() if v is not self._context.get(n)}
        changes["validate"], self._context = context.validate is not None, vars(context).copy()
        if method == "fit":
            self._validate = context.validate
        return self.call("run", number, method, arguments, changes)

    def proxy(self, number: int, name: str, attributes: dict[str, Any]) -> "Proxy":
        proxy = _class_named(name)(self, number, attributes)
        weakref.finalize(proxy, self._dropped.append, number)
        return proxy

    def _answer(self, request: str, *arguments: Any) -> float | None:
        if request == "validate":
            assert self._validate
            return self._validate(self.proxy(*arguments))
        for path, flags in arguments[0]:
            opened.tell(opened.Access(Path(path), flags))
        return None


class Proxy:
    """It has just those methods and values of the contract that its model has."""

    def __init__(self, remote: Worker, number: int, attributes: dict[str, Any]) -> None:
        self._remote, self._number, self._attributes = remote, number, attributes

    def __getattr__(self, name: str) -> Any:
        if name in worker.METHODS and name in self._attributes["methods"]:
            return partial(self._run, name)
        if name in (*worker.VALUES, "needs") and name in self._attributes["values"]:
            return self._attributes["values"][name]
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    def _run(self, method: str, *arguments: Any) -> Any:
        result = self._remote.run(self._number, method, [*arguments])
        if method != "fit":
            return result
        self._attributes = result
        return self


@cache
def _class_named(name: str) -> type[Proxy]:
    """Messages name a model by its class, and one in a module of knnlab would count as ours."""
    return type(name, (Proxy,), {"__module__": "worker"})


def _dismiss(connection: socket.socket, process: subprocess.Popen[bytes]) -> None:
    """Let it exit in order, so that the model's logs and scratch files are seen to."""
    with connection, suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    with suppress(subprocess.TimeoutExpired):
        process.wait(SECONDS_TO_EXIT)
