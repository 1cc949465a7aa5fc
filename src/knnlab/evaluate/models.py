"""The class that a `model:` entry names: one of ours, `file.py:Class`, or `package.Class`."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import knnlab
from knnlab.core import opened, user_code
from knnlab.core.built_in import CLASSES
from knnlab.core.errors import InputError, require_among

# The word, as in seed, random_seed, SEED, randomSeed or seed2, and not in seeds or seeding.
SEED = re.compile(r"^random_state$|(?<![a-zA-Z])(seed|SEED)(?![a-z]|S)|Seed(?![a-z])")


def load(model: str) -> Any:
    home, name = user_code.locate(model)
    if home not in ("", "knnlab"):
        with opened.listening(opened.note_for_model):
            make = user_code.load(model)
        if home.endswith(".py"):
            user_code.send_by_value(make)
        return make
    require_among([name], CLASSES, "There is no model")
    return getattr(knnlab, name)


def seeds_of(make: Callable[..., Any]) -> list[str]:
    """The parameters by which a model takes its seed."""
    parameters = inspect.signature(make).parameters.values()
    named = [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return [name for name in named if SEED.search(name)]


def defaults_of(make: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(make).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def seeded(make: Callable[..., Any], point: dict[str, Any], seed: int) -> dict[str, Any]:
    """The point with a seed, if the model takes one and the point sets none."""
    return dict.fromkeys(seeds_of(make), seed) | point


def build(make: Callable[..., Any], point: dict[str, Any]) -> Any:
    """The model at this point, or an error that names the parameter at fault."""
    parameters = inspect.signature(make).parameters
    if all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
        require_among(point, parameters, f"{make.__name__} has no parameter")
    try:
        model = make(**point)
        if hasattr(model, "_validate_params") and _states_constraints(model):
            model._validate_params()
    except (TypeError, ValueError) as error:
        raise InputError(f"{make.__name__}: {_causes(error)}") from error
    return model


def _states_constraints(model: Any) -> bool:
    """scikit-learn's own check fails on a third party's estimator that declares none."""
    return user_code.is_built_in(type(model)) or hasattr(model, "_parameter_constraints")


def _causes(error: Exception) -> str:
    if not hasattr(error, "errors"):
        return str(error)
    problems = error.errors()  # pydantic's: one for each form that the value could have taken
    name, value = problems[0]["loc"][0], problems[0]["input"]
    rules = [p["msg"].removeprefix("Input should ") for p in problems if p["loc"][0] == name]
    return f"{name} is {value!r}, but should {', or '.join(rules)}."
