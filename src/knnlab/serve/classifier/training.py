"""Labelled rows from a file, folders or a DataFrame, read and ordered as in a study."""

import warnings
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from knnlab.config.schema import naming
from knnlab.core.errors import InputError, require_among
from knnlab.data import folders
from knnlab.data.datasets import Corpus, Examples, require_classes
from knnlab.data.prepare import classes, encoder, sniff, terms
from knnlab.data.read import columns, own_classes
from knnlab.data.read.alike import lookalikes
from knnlab.data.read.features import decimal_of
from knnlab.data.read.sheet import Sheet
from knnlab.data.read.vectors import vectors_in
from knnlab.data.settings import CLASS_READING, KINDS, FileOptions, TableData, TextData, TextOptions
from knnlab.serve import frames
from knnlab.serve.classifier.record import ClassReading
from knnlab.serve.output import Log
from knnlab.serve.sources import Input

ClassName = str | bool | int | float
OPENING = 60  # characters


class TrainingRows(NamedTuple):
    reading: ClassReading
    X: np.ndarray | sparse.csr_array
    labels: np.ndarray  # positions in `classes`
    classes: list[ClassName]
    rows: list[int] | list[str]  # each one's number in its file, or its file's name
    openings: list[str]  # empty if there is no text


def read(
    source: Input, given: Mapping[str, Any], taken: Mapping[str, Any], log: Log
) -> TrainingRows:
    """The options that are `given` lie over those that are `taken` from a study."""
    if foreign := given.keys() & sniff.OF_RATINGS:
        raise InputError(f"`{min(foreign)}` is for ratings, and not for a classifier.")
    require_among(given, CLASS_READING, "A classifier has no option")
    name, sheet, options = _opened(source, given, taken)
    data = _checked(sniff.of_classes(sheet, options) | options, name)
    if sheet is None:
        documents, account = folders.read_classes(name, data)
        log(account)
        reading = ClassReading(texts=[0], form="vectors")
        y = np.array([path.parent.name for path in documents])
        X, texts = np.empty((len(y), 0)), list(documents.values())
        rows, order = np.array(list(map(str, documents))), np.arange(len(y))
    else:
        reading, y = _settled(sheet, data, log)
        X, texts = reading.cells(sheet, data.decimal)
        rows = np.arange(1, len(y) + 1)
        order = Examples(X, y, texts=np.array(texts, object)).order()
    if isinstance(data, TextData):
        order = order[classes.chosen_rows({"main": y[order]}, data, name)["main"]]
    X, y, texts = X[order], y[order], [texts[at] for at in order]
    require_classes(y, name)
    kept = Examples(X, y) if X.size else Corpus(list(zip(y, texts, strict=True)))
    log(kept.summary())
    reading = _with_text(reading, texts, data, log)
    values = reading.values(X, texts)
    names, first, labels = np.unique(y, return_index=True, return_inverse=True)
    for warning in lookalikes(names.tolist(), "classes"):
        warnings.warn(warning, stacklevel=4)
    typed = _as_in_frame(source, reading.label, order[first]) or names.tolist()
    if sheet is not None and isinstance(data, TextData) and not reading.texts:
        texts = _beside_vectors(sheet.only(order), data)
    openings = list(map(_opening, texts)) if any(texts) else []
    return TrainingRows(reading, values, labels, typed, rows[order].tolist(), openings)


def _opened(
    source: Input, given: Mapping[str, Any], taken: Mapping[str, Any]
) -> tuple[str, Sheet | None, dict[str, Any]]:
    """The source's name, its table unless it is folders, and the options that apply to it."""
    if isinstance(source, pd.DataFrame):
        sheet = frame_sheet(source, given)
        if source.empty:
            raise InputError("The DataFrame has no rows.")
        kept = {k: v for k, v in taken.items() if k not in FileOptions.model_fields}
        return sheet.name, sheet, {**kept, **given, **frames.with_labels_as_names(source, given)}
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"Give the rows as a DataFrame or a path, not as {type(source).__name__}. "
            "Arrays go straight to a model, as in LearnedKNNClassifier().fit(X, y)."
        )
    name, options = fspath(source), {**taken, **given}
    if folders.has_classes(name):
        return name, None, options
    with naming(""):
        first = TextOptions(**{k: v for k, v in options.items() if k in TextOptions.model_fields})
    return name, own_classes.class_sheet(name, first), options


def frame_sheet(frame: pd.DataFrame, given: Mapping[str, Any]) -> Sheet:
    if unfit := given.keys() & FileOptions.model_fields.keys() - {"decimal"}:
        raise InputError(f"`{min(unfit)}` is for files, and not for a DataFrame.")
    return frames.sheet_of("The DataFrame", frame)


def _checked(entry: dict[str, Any], name: str) -> TableData | TextData:
    kind = entry["kind"]
    if foreign := entry.keys() - KINDS[kind].model_fields.keys():
        raise InputError(f"`{min(foreign)}` is not for data whose `kind` is {kind}.")
    with naming(""):
        return TextData(path=name, **entry) if kind == "text" else TableData(path=name, **entry)


def _settled(sheet: Sheet, data: TableData | TextData, log: Log) -> tuple[ClassReading, np.ndarray]:
    """The table's columns, and each row's class."""
    label, y = own_classes.labels_in(sheet, data)
    lines = [sheet.summary, f"classes in column {sheet.title(label)}"]
    texts: list[int] = []
    if isinstance(data, TableData):
        texts = [columns.named(sheet, name, "text_columns") for name in data.text_columns]
    elif data.vector_column is None:
        texts = [own_classes.text_in(sheet, data)]
    if texts:
        lines.append(f"text in column {sheet.titles(texts)}")
    taken, vector, length = set(texts), None, 0
    if data.vector_column is not None:
        vector = columns.named(sheet, data.vector_column, "vector_column")
        taken.add(vector)
        length = vectors_in(sheet.only(np.array([0])), vector).shape[1]
        lines.append(f"vectors in column {sheet.title(vector)}")
    if label in taken:
        raise InputError(f"Column {sheet.title(label)} holds the classes, and cannot be a feature.")
    settled, said = own_classes.settled_columns(sheet, {label, *taken}, data)
    log("\n".join(lines + said))
    used = {*taken, *settled.used}
    header = [title if at in used else "" for at, title in enumerate(sheet.header or [])]
    reading = ClassReading(
        header=header or None,
        width=len(sheet.columns),
        label=label,
        features=settled.used,
        categories=settled.categories,
        vector=vector,
        vector_length=length,
        texts=texts,
        decimal=decimal_of(sheet, settled, data.decimal),
        form="poster" if settled.used else "vectors",
    )
    return reading, y


def _with_text(
    reading: ClassReading, texts: list[str], data: TableData | TextData, log: Log
) -> ClassReading:
    """With all that turns text into features."""
    reading.encoding = data.encoding
    if data.encoder:
        folder = Path(data.encoder).expanduser()
        reading.encoder = str(folder.resolve()) if folder.is_dir() else data.encoder
        reading.encoder_revision = encoder.revision_of(data.encoder, data.encoder_revision)
        log(f"encoding the text by {data.encoder} at revision {reading.encoder_revision}")
    elif isinstance(data, TextData) and reading.texts:
        reading.form, reading.language = data.term_weights, data.language
        reading.stop_words = sorted(_stop_words(data))
        reading.vocabulary = sorted({term for text in texts for term in reading.terms_of(text)})
        if not reading.vocabulary:
            raise InputError("No document has a word left after cleaning and removing stop words.")
        log(f"{len(reading.vocabulary):,} terms")
    return reading


def _stop_words(data: TextData) -> frozenset[str]:
    if data.stop_words != "nltk" or data.language == "none":
        return terms.stop_words(data.stop_words)
    from knnlab.data.sources import catalogue, download, origins, published

    origin, source = origins.origins(data)["stop_words"], catalogue.SOURCES["stopwords"]
    try:
        path = download.fetch(
            "NLTK's list of stop words", origin, source.sha256, data.max_megabytes
        )
    except InputError as error:
        cause = str(error).partition("\n  Set ")[0]  # what follows is advice for a study
        raise InputError(
            f"{cause}\n  Save it as data/{origin.local_name}, or set `stop_words` to none."
        ) from error
    return frozenset(published.stop_words(path, data.language).words)


def _as_in_frame(source: Input, column: int | None, rows: np.ndarray) -> list[ClassName]:
    """The classes of these rows, if a DataFrame has them as numbers or booleans."""
    if not isinstance(source, pd.DataFrame):
        return []
    found = source.iloc[rows, column].tolist()
    return found if all(type(one) in (bool, int, float) for one in found) else []


def _beside_vectors(sheet: Sheet, data: TextData) -> list[str]:
    """The texts that the vectors stand for, if the table has them. They serve only to explain."""
    if data.text_column is not None:
        column = columns.named(sheet, data.text_column, "text_column")
    elif (usual := columns.find(sheet, own_classes.TEXTS, "text_column")) is not None:
        column = usual
    else:
        return []
    return list(own_classes.joined_text(sheet, [column]))


def _opening(text: str) -> str:
    start = " ".join(text[: 10 * OPENING].split())
    words = shorten(start, OPENING, placeholder=" …")
    return f"{start[:OPENING]} …" if words == "…" else words  # a script may have no spaces
