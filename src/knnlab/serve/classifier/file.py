"""The saved classifier: a zip of classifier.json and arrays. Reading it runs no code.

It holds the prepared training rows. Loading fits the features to them again, which is quick.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, JsonValue, ValidationError
from scipy import sparse

import knnlab
from knnlab.classify.classifier import KernelKNNClassifier
from knnlab.classify.learned import LearnedKNNClassifier
from knnlab.core.errors import InputError
from knnlab.evaluate import models
from knnlab.serve import model_file
from knnlab.serve.classifier.record import ClassReading
from knnlab.serve.classifier.training import ClassName, TrainingRows
from knnlab.serve.model_file import CLASSIFIER_MANIFEST, is_classifier_file, require
from knnlab.serve.output import require_replaceable

FORMAT_VERSION = 1
Classifier: TypeAlias = LearnedKNNClassifier | KernelKNNClassifier


class ClassifierManifest(BaseModel):
    format: Literal["knnlab classifier"] = "knnlab classifier"
    format_version: Literal[1] = 1
    knnlab: str
    model: Literal["LearnedKNNClassifier", "KernelKNNClassifier"]
    parameters: dict[str, JsonValue]
    standardised: bool
    reading: ClassReading
    classes: list[ClassName]
    rows: list[int] | list[str]
    openings: list[str]


def write(path: Path, model: Classifier, standardised: bool, training: TrainingRows) -> None:
    parameters = model.get_params()
    try:
        manifest = ClassifierManifest(
            knnlab=knnlab.__version__,
            model=type(model).__name__,  # type: ignore[arg-type]
            parameters={
                k: v.item() if isinstance(v, np.generic) else v for k, v in parameters.items()
            },
            standardised=standardised,
            reading=training.reading,
            classes=training.classes,
            rows=training.rows,
            openings=training.openings,
        )
    except ValidationError as error:
        raise InputError(
            f"{model!r} cannot be saved: loading runs no code, so its parameters must be numbers "
            "and names."
        ) from error
    arrays = {"labels": training.labels, "X": training.X}
    if not sparse.issparse(training.X):  # a saved array holds no NaN
        arrays |= {"X": np.nan_to_num(training.X), "missing": np.argwhere(np.isnan(training.X))}
    model_file.write_zip(path, CLASSIFIER_MANIFEST, manifest, arrays)


@contextmanager
def opened(path: Path) -> Iterator[tuple[Classifier, bool, TrainingRows]]:
    """What was written. If the block cannot use it, the file is reported as damaged."""
    with model_file.open_zip(path) as file:
        values = json.loads(file.read(CLASSIFIER_MANIFEST))
        model_file.require_version(values["format_version"], FORMAT_VERSION, path)
        saved = ClassifierManifest.model_validate(values)
        arrays = model_file.nested(model_file.arrays_in(file, CLASSIFIER_MANIFEST))
        X, labels, reading = arrays["X"], arrays["labels"], saved.reading
        if not sparse.issparse(X):
            X[tuple(arrays["missing"].T)] = np.nan
        sizes = {X.shape[0], len(labels), len(saved.rows), len(saved.openings or labels)}
        require(len(sizes) == 1, "its rows differ in number")
        is_numbered = np.array_equal(np.unique(labels), range(len(saved.classes)))
        require(labels.dtype.kind == "i" and is_numbered, "its classes are garbled")
        width = len({*reading.vocabulary}) or len(reading.features) + reading.vector_length
        require(reading.encoder or X.shape[1] == width, "its features are garbled")
        model = models.build(getattr(knnlab, saved.model), saved.parameters)
        training = TrainingRows(reading, X, labels, saved.classes, saved.rows, saved.openings)
        yield model, saved.standardised, training


def require_free(path: Path, force: bool) -> None:
    require_replaceable(path, is_classifier_file, "a saved classifier", force)


def require_saved(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if model_file.is_model_file(path):
        raise InputError(
            f"{path} is a recommender, not a classifier. Ask it with knnlab recommend or knnlab "
            "similar."
        )
    if not is_classifier_file(path):
        raise InputError(
            f"{path} is not a classifier saved by knnlab. knnlab fit makes one, if `kind` is text "
            "or table."
        )
