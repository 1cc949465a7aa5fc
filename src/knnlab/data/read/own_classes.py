"""A user's classification data: a table, or text as a table or as a folder per class."""

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data import folders
from knnlab.data.datasets import Corpus, Examples
from knnlab.data.read import columns
from knnlab.data.read.features import FeatureColumns, feature_columns, features_in
from knnlab.data.read.sheet import MISSING, Sheet
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.read.vectors import vectors_in
from knnlab.data.settings import ClassOptions, TableOptions, TextOptions

LABELS = frozenset({"label", "class", "target", "category"})
TEXTS = frozenset({"text", "body", "content", "document"})


def read_tables(
    locations: dict[str, str], options: ClassOptions
) -> tuple[dict[str, Examples], str]:
    """Each file's rows by its role, and an account of what was read. The first has the say.

    Of text, only the `vector_column` is read here.
    """
    tables: dict[str, Examples] = {}
    lines, settled = [], None
    for role, location in locations.items():
        sheet = class_sheet(location, options.of_file(role))
        label, labels = labels_in(sheet, options)
        lines += [sheet.summary, f"classes in column {sheet.title(label)}"]
        taken, vectors, texts = {label}, np.empty((len(sheet), 0)), None
        if options.vector_column is not None:
            taken.add(at := columns.named(sheet, options.vector_column, "vector_column"))
            vectors = vectors_in(sheet, at)
            lines.append(f"vectors in column {sheet.title(at)}")
        if isinstance(options, TableOptions) and options.encoder:
            found = [columns.named(sheet, name, "text_columns") for name in options.text_columns]
            taken.update(found)
            texts = joined_text(sheet, found)
            lines.append(f"text to encode in columns {sheet.titles(found)}")
        if settled is None:
            settled, said = settled_columns(sheet, taken, options)
            lines += said
        X = np.hstack([features_in(sheet, settled, options.decimal), vectors])
        if any(table.X.shape[1] != X.shape[1] for table in tables.values()):
            raise InputError(f"{sheet.name} has vectors of another length than the training file.")
        coded = tuple(map(settled.used.index, settled.categories))
        tables[role] = Examples(X, labels, coded, texts, has_only_vectors=not settled.used)
    return tables, "\n".join(lines)


def joined_text(sheet: Sheet, texts: list[int]) -> np.ndarray:
    cells = (np.array(values, object)[codes] for codes, values in map(sheet.cells, texts))
    return np.array(["\n".join(row).strip() for row in zip(*cells, strict=True)], object)


def settled_columns(
    sheet: Sheet, taken: set[int], options: ClassOptions
) -> tuple[FeatureColumns, list[str]]:
    """The features beside the label and any vectors, which are `taken`."""
    if not isinstance(options, TableOptions):
        return FeatureColumns(sheet.header, [], {}), []
    ignored, kept, categorical = (
        {columns.named(sheet, name, option) for name in getattr(options, option)}
        for option in ("ignore_columns", "keep_columns", "categorical_columns")
    )
    settled, lines = feature_columns(sheet, taken, ignored, kept, categorical)
    if not settled.used and len(taken) == 1:
        raise InputError("; ".join([f"{sheet.name} has no feature beside its label", *lines]) + ".")
    return settled, lines


def read_corpus(location: str, options: TextOptions) -> tuple[Corpus, str]:
    """The documents, in the order of their file names or, for a table, of their text."""
    if folders.has_classes(location):
        found, account = folders.read_classes(location, options)
        return Corpus([(path.parent.name, text) for path, text in found.items()]), account
    sheet = class_sheet(location, options)
    label, labels = labels_in(sheet, options)
    text = text_in(sheet, options)
    codes, texts = sheet.cells(text)
    rows = zip(labels.tolist(), (texts[code] for code in codes), strict=True)
    used = f"classes in column {sheet.title(label)}, text in {sheet.title(text)}"
    if others := [at for at in range(len(sheet.columns)) if at not in (label, text)]:
        used += f"; columns ignored: {sheet.titles(others)}"
    return Corpus(sorted(rows)), f"{sheet.summary}\n{used}"


def class_sheet(location: str, options: ClassOptions) -> Sheet:
    headers = [[columns.wanted_names(options.label_column, LABELS)]]
    if text := columns.wanted_names(getattr(options, "text_column", None), frozenset()):
        headers.append([text])
    return read_sheet(location, options, headers)


def text_in(sheet: Sheet, options: TextOptions) -> int:
    """The column of text, in which no cell may be empty."""
    column = _column(sheet, options.text_column, TEXTS, "text_column")
    sheet.text(column)
    return column


def labels_in(sheet: Sheet, options: ClassOptions) -> tuple[int, np.ndarray]:
    """The column of classes, and each row's."""
    given = options.label_column
    refuse_total_row(sheet)
    last = len(sheet.columns) - 1
    if (
        given is None
        and last in sheet.nominal
        and columns.find(sheet, LABELS, "label_column") is None
    ):
        given = last + 1  # as Weka has it
    column = _column(sheet, given, LABELS, "label_column")
    codes, values = sheet.text(column)
    if options.label_case == "ignore":
        values = [value.lower() for value in values]
    spellings: dict[str, str] = {}
    for code, value in enumerate(values):
        if value.lower() in MISSING and options.label_case != "keep":
            advice = "If it is a class, set `label_case` to keep."
            sheet.fail(column, code, f"'{value}' looks like a missing label. {advice}")
        if (
            first := spellings.setdefault(value.lower(), value)
        ) != value and not options.label_case:
            advice = "Set `label_case` to ignore or keep."
            sheet.fail(column, code, f"'{value}' and '{first}' could be one class. {advice}")
    return column, np.array(values)[codes]


def _column(sheet: Sheet, given: str | int | None, usual: frozenset[str], option: str) -> int:
    found = (
        columns.find(sheet, usual, option) if given is None else columns.named(sheet, given, option)
    )
    if found is None:
        raise InputError(f"{sheet.name}: set `{option}` to a column's name, or its number from 1.")
    return found
