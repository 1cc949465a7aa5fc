"""Which model to fit, and fitting it: what `knnlab.fit` and the commands share."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.evaluate.grids import Point
from knnlab.recommend.context import context_for, needs_of, require_met
from knnlab.serve import models, studied, tuning
from knnlab.serve.model_data import ModelData
from knnlab.serve.output import Log
from knnlab.serve.recommendations import Model


def recipe_for(
    model: Model | str | None,
    point: Point,
    tune: bool,
    study: str | PathLike[str] | None,
    algorithm: str | None,
    dataset: str | None,
    same_reading: bool,
    options: Mapping[str, Any],
    log: Log,
) -> tuple[models.Recipe, Mapping[str, Any]]:
    """The model that was given or that a study chose, with the parameters in `point` changed;
    and the options to read its data with.
    """
    if study is None:
        if algorithm is not None or dataset is not None:
            raise InputError("`algorithm` and `dataset` name parts of a study. Set `study` too.")
        if same_reading:
            raise InputError("`same_reading` takes over the settings of a study. Set `study` too.")
        recipe = models.recipe_of(model, tune)._replace(tune=tune)
    elif model is not None or tune:
        raise InputError(
            "`study` gives the model and its parameters: leave out `model` and `tune`."
        )
    else:
        recipe, setup = studied.choice(Path(study), algorithm, dataset, log)
        options = studied.options_for(setup, options, same_reading, log)
    recipe = recipe._replace(point={**recipe.point, **point})
    recipe.build()  # so that a wrong parameter is refused before any data is read
    return recipe, options


def settled(recipe: models.Recipe, data: ModelData, log: Log) -> models.Recipe:
    """With the parameters that tuning, or the model itself, chooses on a validation split."""
    model = recipe.build()
    if data.events:
        require_met(model, data.events, data.item_table)
    if recipe.tune:
        return tuning.tuned(recipe, data, log)
    if "validation" in (needs_of(model) or ()) and not recipe.is_final:
        return tuning.validated(recipe, data, log)
    return recipe


def train(recipe: models.Recipe, data: ModelData, log: Log) -> Model:
    model = recipe.build()
    context = [context_for(model, data.events, data.item_table)] if data.events else []
    log(f"fitting {model!r}" if is_built_in(type(model)) else f"fitting {type(model).__name__}")
    model.fit(data.likes.copy(), *context)  # a user's model may write to its arguments
    return model
