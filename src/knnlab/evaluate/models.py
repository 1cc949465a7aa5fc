"""The class that a `model:` entry names: one of ours, `file.py:Class`, or `package.Class`."""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import knnlab
from knnlab.errors import InputError, nearest
from knnlab.evaluate.blame import described
from knnlab.evaluate.seeds import derived


def locate(model: str) -> tuple[str, str]:
    """The file or module that holds the model, and its name there."""
    home, _, name = model.rpartition(":" if ":" in model else ".")
    if model.endswith(".py"):
        raise InputError(f"Name the class too, as '{model}:MyClass'.")
    if home in ("", "knnlab"):
        classes = [exported for exported in knnlab._MODULES if exported[0].isupper()]
        if name not in classes:
            raise InputError(f"There is no model '{name}'. {nearest(name, classes)}")
        home = knnlab._MODULES[name]
    if home.endswith(".py") and not Path(home).is_file():
        raise InputError(f"The file {home}, which should hold {name}, does not exist.")
    return home, name


def load(model: str) -> Any:
    home, name = locate(model)
    try:
        module = _run_file(Path(home).resolve()) if home.endswith(".py") else import_module(home)
    except (Exception, SystemExit) as error:
        raise InputError(f"{home} cannot be imported: {described(error)}") from error
    if not hasattr(module, name):
        raise InputError(f"{home} has no '{name}'. {nearest(name, dir(module))}")
    return getattr(module, name)


@cache
def _run_file(path: Path) -> ModuleType:
    """From its source: a .pyc is trusted on the file's size and time, which an edit can keep."""
    sys.path.append(str(path.parent))  # for the modules beside it
    name = f"knnlab_user_{path.stem.replace('.', '_')}_{derived(path):08x}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def is_ours(make: Callable[..., object]) -> bool:
    """A user's subclass of one of our models is not."""
    return getattr(make, "__module__", "").startswith("knnlab.")


def seeded(make: Callable[..., Any], point: dict[str, Any], seed: int) -> dict[str, Any]:
    """The point with a seed, if the model takes one and the point sets none."""
    names = inspect.signature(make).parameters
    return {name: seed for name in ("seed", "random_state") if name in names} | point


def build(make: Callable[..., Any], point: dict[str, Any]) -> Any:
    """The model at this point, or an error that names the parameter at fault."""
    parameters = inspect.signature(make).parameters
    if all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
        for name in point.keys() - parameters.keys():
            hint = nearest(name, parameters)
            raise InputError(f"{make.__name__} has no parameter '{name}'. {hint}")
    try:
        model = make(**point)
        if hasattr(model, "_validate_params") and _states_constraints(model):
            model._validate_params()
    except (TypeError, ValueError) as error:
        raise InputError(f"{make.__name__}: {_causes(error)}") from error
    return model


def _states_constraints(model: Any) -> bool:
    """scikit-learn's own check fails on a third party's estimator that declares none."""
    return is_ours(type(model)) or hasattr(model, "_parameter_constraints")


def _causes(error: Exception) -> str:
    if not hasattr(error, "errors"):
        return str(error)
    problems = error.errors()  # pydantic's: one for each form that the value could have taken
    name, value = problems[0]["loc"][0], problems[0]["input"]
    rules = [p["msg"].removeprefix("Input should ") for p in problems if p["loc"][0] == name]
    return f"{name} is {value!r}, but should {', or '.join(rules)}."
