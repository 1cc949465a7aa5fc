"""From a model's name, or a model object, to a new and unfitted model."""

from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple, cast

from knnlab.core.errors import InputError, nearest
from knnlab.core.user_code import is_built_in
from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.recommend.base import Recommender
from knnlab.serve.recommendations import Model

MODELS = {
    "kunn": "KUNN",
    "learned": "LearnedKNN",
    "user_based": "UserKNN",
    "item_based": "ItemKNN",
    "ub_ib": "UserItemEnsemble",
    "unified": "UnifiedKNN",
    "rp3beta": "RP3beta",
    "ease": "EASE",
    "wrmf": "WRMF",
    "bprmf": "BPRMF",
    "pop": "Popularity",
}


class Recipe(NamedTuple):
    """How to make a model, with the parameters that were asked for."""

    make: Callable[..., object]
    point: Point

    def build(self) -> Model:
        model = models.build(self.make, models.seeded(self.make, self.point, 0))
        if not (hasattr(model, "fit") and hasattr(model, "scores")):
            raise InputError(f"{type(model).__name__} needs the methods fit and scores.")
        return cast(Model, model)


def named(name: str, point: Point) -> Recipe:
    """One of ours by its short name or its class's, `file.py:Class`, or `package.Class`."""
    if "." not in name and name.lower() not in MODELS and name not in MODELS.values():
        raise InputError(f"There is no model '{name}'. {nearest(name, MODELS)}")
    return Recipe(models.load(MODELS.get(name.lower(), name)), point)


def recipe_of(model: Model | type[Model] | str | None) -> Recipe:
    """The caller's object is never fitted itself."""
    if model is None or isinstance(model, str):
        return named("kunn" if model is None else model, {})
    if isinstance(model, type):
        return Recipe(model, {})
    if not (isinstance(model, Recommender) and is_built_in(type(model))):
        return Recipe(lambda: deepcopy(model), {})
    defaults = type(model)().get_params()
    return Recipe(type(model), {k: v for k, v in model.get_params().items() if v != defaults[k]})


def described(point: Point) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in point.items()) or "its defaults"
