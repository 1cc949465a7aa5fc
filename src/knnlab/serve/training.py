"""Which model to fit, and fitting it: what `knnlab.fit` and the commands share."""

from os import PathLike
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.evaluate.grids import Point
from knnlab.recommend.context import needs_of
from knnlab.serve import models, studied, tuning
from knnlab.serve.histories import Histories
from knnlab.serve.output import Log
from knnlab.serve.recommendations import Model


def recipe_for(
    model: Model | str | None,
    point: Point,
    tune: bool,
    study: str | PathLike[str] | None,
    algorithm: str | None,
    dataset: str | None,
    log: Log,
) -> models.Recipe:
    """The model that was given or that a study chose, with the parameters in `point` changed."""
    if study is None:
        if algorithm is not None or dataset is not None:
            raise InputError("`algorithm` and `dataset` name parts of a study. Set `study` too.")
        recipe = models.recipe_of(model, tune)
    elif model is not None or tune:
        raise InputError(
            "`study` gives the model and its parameters: leave out `model` and `tune`."
        )
    else:
        recipe, account = studied.choice(Path(study), algorithm, dataset)
        log(account)
    recipe = recipe._replace(point={**recipe.point, **point})
    recipe.build()  # so that a wrong parameter is refused before any data is read
    return recipe


def train(recipe: models.Recipe, histories: Histories, tune: bool, log: Log) -> Model:
    model, knowledge = recipe.build(), histories.knowledge
    if knowledge:
        knowledge.require(model)
    if tune:
        recipe = tuning.tuned(recipe, histories, log)
    elif "validation" in (needs_of(model) or ()) and not recipe.is_final:
        recipe = tuning.validated(recipe, histories, log)
    model = recipe.build()
    log(f"fitting {model!r}" if is_built_in(type(model)) else f"fitting {type(model).__name__}")
    told = [knowledge.context(model)] if knowledge else []
    model.fit(histories.likes.copy(), *told)  # a user's model may write to its arguments
    return model
