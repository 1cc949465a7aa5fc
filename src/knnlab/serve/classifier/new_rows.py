"""Rows to classify, read by the record of the training file."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from knnlab.config.schema import naming
from knnlab.core.errors import InputError, require_among
from knnlab.data import folders
from knnlab.data.read import columns
from knnlab.data.read.dialect import TEXT_NAMES, key
from knnlab.data.read.sheet import MISSING, NoRows, Sheet
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.settings import FileOptions
from knnlab.serve import frames
from knnlab.serve.classifier.record import ClassReading
from knnlab.serve.classifier.training import frame_sheet
from knnlab.serve.sources import Input

NewInput: TypeAlias = Input | Iterable[str]
OPTIONS = (*FileOptions.model_fields, "text_column")
EVEN_ROWS = 3  # fewer lines of text often have as many commas each


class NewRows(NamedTuple):
    X: np.ndarray
    texts: list[str]
    rows: Sequence[int] | Sequence[str]  # each one's number, or its file's name
    account: str = ""


def read(
    source: NewInput, reading: ClassReading, classes: Collection[str], given: Mapping[str, Any]
) -> NewRows:
    require_among(given, OPTIONS, "Predicting has no option")
    column = given.get("text_column")
    if column is not None and not reading.takes_documents:
        raise InputError("`text_column` is for a classifier of text, and this one takes a table.")
    with naming(""):
        held = {"decimal": reading.decimal, "encoding": reading.encoding}
        of_file = {name: value for name, value in given.items() if name != "text_column"}
        options = FileOptions.model_validate(held | of_file)
    if isinstance(source, pd.DataFrame):
        sheet = frame_sheet(source, given)
        column = frames.with_labels_as_names(source, given).get("text_column")
    elif not isinstance(source, str | PathLike):
        texts = _texts(source, reading)
        return NewRows(np.empty((len(texts), 0)), texts, range(1, len(texts) + 1))
    elif Path(source).is_dir():
        documents, skipped = folders.read_all(fspath(source), options)
        texts = _texts(documents.values(), reading)
        names = list(map(str, documents))
        return NewRows(np.empty((len(texts), 0)), texts, names, "\n".join(skipped))
    else:
        try:
            sheet = _sheet(fspath(source), reading, classes, options, column)
        except NoRows:
            return NewRows(np.empty((0, 0)), [], [])
    if len(sheet.columns) > 1:  # a lone "Total" is a document like any other
        refuse_total_row(sheet)
    if reading.takes_documents:
        sheet = _with_text_alone(sheet, reading, column, options)
        reading = ClassReading(texts=[0])
    elif reading.header is None:
        sheet = _by_position(sheet, reading)
    # Numbers that come as such, and not as text, have no decimal mark to settle.
    decimal = options.decimal if sheet.separator else given.get("decimal")
    if not len(sheet):
        return NewRows(np.empty((0, 0)), [], [])
    return NewRows(*reading.cells(sheet, decimal), range(1, len(sheet) + 1), sheet.summary)


def _texts(source: Iterable[str], reading: ClassReading) -> list[str]:
    if not reading.takes_documents:
        raise InputError("This classifier takes the rows of a table. Give a DataFrame or a file.")
    is_list = isinstance(source, Iterable) and not isinstance(source, Mapping)
    texts = [("" if _is_missing(one) else one) for one in source] if is_list else [source]
    if others := [one for one in texts if not isinstance(one, str)]:
        raise InputError(
            f"Give a list of texts, a DataFrame or a path, and no {type(others[0]).__name__}."
        )
    return list(map(str, texts))


def _is_missing(cell: object) -> bool:
    return pd.api.types.is_scalar(cell) and pd.isna(cell)


def _sheet(
    location: str,
    reading: ClassReading,
    classes: Collection[str],
    options: FileOptions,
    column: str | int | None,
) -> Sheet:
    """A first row is the header only if it has a name that is looked for."""
    names = frozenset(key(title) for title in reading.header or []) - {""}
    if reading.takes_documents:
        names = columns.wanted_names(column, names or TEXT_NAMES - set(map(key, classes)))
    if column is not None and str(column).isdecimal():
        return read_sheet(location, options, [[names]])
    is_single = len(reading.used) == 1
    if is_single and reading.header is None and column is None:
        table = _unnamed_table(location, reading, classes, options, names)
        if table is not None:
            return table
    headerless = not options.header
    return read_sheet(location, options, [[names]], headerless=headerless, one_column=is_single)


def _unnamed_table(
    location: str,
    reading: ClassReading,
    classes: Collection[str],
    options: FileOptions,
    names: frozenset[str],
) -> Sheet | None:
    """Rows like the training file's. Lines of text have commas too, so the classes must show it."""
    try:
        sheet = read_sheet(location, options, [[names]], headerless=not options.header)
    except InputError:
        return None
    if reading.label is not None and len(sheet.columns) == reading.width:
        labels = {label.lower() for label in sheet.cells(reading.label).values}
        if labels <= {*map(str.lower, classes), *MISSING}:
            return sheet
    is_even = len(sheet) >= EVEN_ROWS and sheet.separator != " "
    if is_even and not sheet.header and options.header is None and reading.takes_documents:
        raise InputError(
            f"{sheet.name} splits into {len(sheet.columns)} columns. Set `text_column` to the one "
            "that has the text or, if each line is a document, set `header` to false."
        )
    return sheet if options.header and sheet.separator != " " else None


def _with_text_alone(
    sheet: Sheet, reading: ClassReading, column: str | int | None, options: FileOptions
) -> Sheet:
    [trained] = reading.texts
    if column is not None:
        at = columns.named(sheet, column, "text_column")
    elif reading.header and options.header is not False:
        title = reading.header[trained]
        found = columns.find(sheet, [key(title)], "text_column")
        if found is None:
            raise InputError(
                f"{sheet.name} has no column '{title}', from which the classifier takes its text. "
                "If the text is in another, set `text_column`. If each line of a file is a "
                "document, set `header` to false."
            )
        at = found
    elif len(sheet.columns) == 1:
        at = 0
    elif sheet.header is None:
        at = trained
    elif (found := columns.find(sheet, TEXT_NAMES, "text_column")) is not None:
        at = found
    else:
        raise InputError(f"{sheet.name}: set `text_column` to a column's name, or its number.")
    return replace(sheet, header=None, columns=[sheet.columns[at]])


def _by_position(sheet: Sheet, reading: ClassReading) -> Sheet:
    """Columns without names are those of the training file, with its classes or without."""
    assert reading.label is not None
    if len(sheet.columns) == reading.width:
        return sheet
    if len(sheet.columns) != reading.width - 1:
        raise InputError(
            f"{sheet.name} has {len(sheet.columns)} columns. The training file had no header, so "
            f"new rows need its {reading.width} columns, or all but column {reading.label + 1}."
        )
    filled = [*sheet.columns[: reading.label], sheet.columns[0], *sheet.columns[reading.label :]]
    return replace(sheet, header=None, columns=filled)
