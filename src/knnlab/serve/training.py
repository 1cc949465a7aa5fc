"""Which model to fit, and fitting it: what `knnlab.fit` and the commands share."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.evaluate.grids import Point
from knnlab.recommend.context import needs_of, require_met
from knnlab.recommend.remarks import remarks_to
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
    same_reading: bool | None,
    files: Sequence[object],
    log: Log,
) -> tuple[models.Recipe, Mapping[str, Any]]:
    """The model that was given or that a study chose, with the parameters in `point` changed;
    and the study's record of reading, for these files.
    """
    taken: Mapping[str, Any] = {}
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
        if same_reading is not False:
            taken = studied.reading(setup, files, log)
    recipe = recipe._replace(point={**recipe.point, **point})
    recipe.build()  # so that a wrong parameter is refused before any data is read
    return recipe, taken


def settled(recipe: models.Recipe, data: ModelData, log: Log) -> models.Recipe:
    """With the parameters that tuning, or the model itself, chooses on a validation split."""
    model = recipe.build()
    assert data.prepared
    require_met(model, data.prepared.events, data.prepared.item_table)
    if recipe.tune:
        return tuning.tuned(recipe, data.prepared, log)
    if "validation" in (needs_of(model) or ()) and not recipe.is_final:
        return tuning.validated(recipe, data.prepared, log)
    return recipe


def train(recipe: models.Recipe, data: ModelData, log: Log) -> Model:
    model = recipe.build()
    context = data.context_for(model)
    log(f"fitting {model!r}" if is_built_in(type(model)) else f"fitting {type(model).__name__}")
    with remarks_to(log):
        model.fit(data.likes.copy(), *context)  # a user's model may write to its arguments
    return model
