"""From a model's name, or a model object, to a new and unfitted model."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple, cast

from knnlab.core.built_in import CLASSIFIERS, RECOMMENDER_CLASSES, RECOMMENDERS
from knnlab.core.errors import InputError, require_among
from knnlab.core.user_code import is_built_in
from knnlab.evaluate import environments, models
from knnlab.evaluate.environments.requirements import Written
from knnlab.evaluate.grids import Point
from knnlab.recommend.base import Recommender
from knnlab.recommend.context import needs_of, require_context
from knnlab.recommend.hooks import Hooks
from knnlab.serve.recommendations import Model


class Recipe(NamedTuple):
    """How to make a model, with the parameters that were asked for."""

    make: Callable[..., object]
    point: Point
    is_final: bool = False  # whether the point holds what the model would learn by validating
    tune: bool = False  # whether the rest of its space is to be searched

    def build(self) -> Model:
        model = models.build(self.make, models.seeded(self.make, self.point, 0))
        if not (hasattr(model, "fit") and hasattr(model, "scores")):
            raise InputError(f"{type(model).__name__} needs the methods fit and scores.")
        if needs_of(model) is not None:
            require_context(model)
        return cast(Model, model)


def named(name: str, point: Point, requirements: Written = None) -> Recipe:
    """One of ours by its short name or its class's, or any model as the config names it."""
    if name in (*CLASSIFIERS, *CLASSIFIERS.values()):
        raise InputError(
            f"{name} is a classifier. Use knnlab fit and knnlab predict, or knnlab.fit_classifier."
        )
    if "." not in name and ":" not in name and name not in RECOMMENDER_CLASSES:
        require_among([name.lower()], RECOMMENDERS, "There is no model")
        _, name = RECOMMENDERS[name.lower()]
    return Recipe(environments.load(name, requirements), point)


def recipe_of(model: Model | type[Model] | str | None, tune: bool = False) -> Recipe:
    """The caller's object is never fitted itself."""
    if model is None or isinstance(model, str):
        return named("kunn" if model is None else model, {})
    if isinstance(model, type):
        return Recipe(model, {})
    if not (isinstance(model, Recommender) and is_built_in(type(model))):
        is_rebuilt = tune or "validation" in (needs_of(model) or ())
        return _tunable(model) if is_rebuilt else Recipe(lambda: deepcopy(model), {})
    defaults = type(model)().get_params()
    return Recipe(type(model), {k: v for k, v in model.get_params().items() if v != defaults[k]})


def _tunable(model: Model) -> Recipe:
    """A user's object as its class, with the parameters that are not at their defaults."""
    make, held = type(model), {}
    for name, parameter in inspect.signature(make).parameters.items():
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        if not hasattr(model, name):
            raise InputError(
                f"To be fitted at other parameters, {make.__name__} must keep `{name}` under "
                f"that name. Or give the class itself, as model={make.__name__}."
            )
        if repr(value := getattr(model, name)) != repr(parameter.default):
            held[name] = value
    plain = {k: v for k, v in held.items() if isinstance(v, int | float | str | None)}
    bound: Any = partial(make, **{name: held[name] for name in held.keys() - plain.keys()})
    bound.__name__, bound.space = make.__name__, Hooks.of(model).space
    return Recipe(bound, plain)


def described(point: Point) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in point.items()) or "its defaults"
