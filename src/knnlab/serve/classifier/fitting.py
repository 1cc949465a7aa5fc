"""From labelled rows to a fitted classifier."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from knnlab.core.built_in import CLASSIFIERS, RECOMMENDERS, USUAL_CLASSIFIER
from knnlab.core.errors import InputError, require_among
from knnlab.evaluate import models
from knnlab.evaluate.grids import Point
from knnlab.serve import studied
from knnlab.serve.classifier import training
from knnlab.serve.classifier.file import Classifier
from knnlab.serve.classifier.fitted import FittedClassifier
from knnlab.serve.output import Log, Transcript, log
from knnlab.serve.sources import File, Input

ONLY_NEIGHBOURS = f"Only {' and '.join(CLASSIFIERS)} can give reasons and be saved"


def fit_classifier(
    data: Input,
    model: Classifier | str | None = None,
    *,
    kind: str | None = None,
    label_column: str | int | None = None,
    text_column: str | int | None = None,
    study: File | None = None,
    algorithm: str | None = None,
    dataset: str | None = None,
    same_reading: bool | None = None,
    quiet: bool = False,
    **options: object,
) -> FittedClassifier:
    """Fit a copy of `model` (default: "learned_knn") to labelled text or to a labelled table.

    Parameters
    ----------
    data
        A DataFrame, a file, or a folder with a folder of documents for each class.
    model
        "learned_knn", "kernel_knn", or an object of either one's class.
    kind
        "text" or "table". By default the columns tell.
    label_column
        The column of classes, if it could be one of several.
    text_column
        The same for the text.
    study
        A study's folder of results. The model and its parameters are those that it chose.
    algorithm
        Which of the study's algorithms to take. The default is its `ours`, or else `learned_knn`.
    dataset
        Which of its datasets to take the choice from, if it has several.
    same_reading
        With False, the data is read afresh, and not as that study read its dataset.
    quiet
        Do not print the account of what was read.
    options
        How to read the data, as in the config: `ignore_columns`, `language`, `encoder`, ….

    Examples
    --------
    >>> import pandas as pd
    >>> notes = pd.DataFrame({"text": ["lost card", "late parcel"] * 5, "label": [*"ab"] * 5})
    >>> fit_classifier(notes).predict(["Where are my cards?"]).predicted.tolist()
    ['a']
    """
    options |= {"kind": kind, "label_column": label_column, "text_column": text_column}
    given = {name: value for name, value in options.items() if value is not None}
    of_study = study, algorithm, dataset, same_reading
    return fitted(data, model, {}, *of_study, given, Transcript(None if quiet else log))


def fitted(
    data: Input,
    model: Classifier | str | None,
    point: Point,
    study: File | None,
    algorithm: str | None,
    dataset: str | None,
    same_reading: bool | None,
    given: Mapping[str, Any],
    log: Log,
) -> FittedClassifier:
    """The model that was given or that a study chose, with the parameters in `point` changed."""
    if given.get("kind", "text") not in ("text", "table"):
        raise InputError(f"A classifier's `kind` is text or table, and not {given['kind']!r}.")
    standardised, taken = True, {}
    if study is None:
        if algorithm is not None or dataset is not None or same_reading:
            raise InputError("`algorithm`, `dataset` and `same_reading` need a `study`.")
        name, held = _class_and_parameters(model)
    elif model is not None:
        raise InputError("`study` gives the model and its parameters: leave out `model`.")
    else:
        entrant, held, setup = studied.chosen(Path(study), "classify", algorithm, dataset, log)
        name, standardised = entrant.model.removeprefix("knnlab."), entrant.features != "raw"
        if name not in CLASSIFIERS.values():
            raise InputError(f"{ONLY_NEIGHBOURS}, and not {name}. Set `algorithm` to one of them.")
        if same_reading is not False:
            taken = studied.reading(setup, [data], log)
    built = models.build(models.load(name), held | point)  # before any data is read
    rows = training.read(data, given, taken, log)
    log(f"fitting {built!r}")
    try:
        return FittedClassifier(built, standardised, rows)
    except ValueError as error:  # scikit-learn checks a metric only now
        raise InputError(f"{name}: {error}") from error


def _class_and_parameters(model: Classifier | str | None) -> tuple[str, Point]:
    if model is None or isinstance(model, str):
        name = model or USUAL_CLASSIFIER
        if name in CLASSIFIERS.values():
            return name, {}
        if name.lower() in RECOMMENDERS:
            raise InputError(f"{name} is a recommender. Set `model` to {' or '.join(CLASSIFIERS)}.")
        require_among([name.lower()], CLASSIFIERS, f"{ONLY_NEIGHBOURS}, and not")
        return CLASSIFIERS[name.lower()], {}
    name = type(model).__name__
    if name not in CLASSIFIERS.values():
        raise InputError(f"{ONLY_NEIGHBOURS}, and not {name}.")
    return name, model.get_params()
