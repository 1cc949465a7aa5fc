"""A user's classification data: a table, or text as a table or as a folder per class."""

import zipfile
from pathlib import Path, PurePosixPath

import numpy as np

from knnlab.core.errors import InputError
from knnlab.data.datasets import Corpus, Examples
from knnlab.data.read import columns, files
from knnlab.data.read.features import examples_of
from knnlab.data.read.sheet import MISSING, Sheet
from knnlab.data.read.tabular import read_sheet, refuse_total_row
from knnlab.data.settings import ClassOptions, TableOptions, TextOptions

LABELS = frozenset({"label", "class", "target", "category"})
TEXTS = frozenset({"text", "body", "content", "document"})


def read_table(location: str, options: TableOptions) -> tuple[Examples, str]:
    """The table's rows, and an account of what was read."""
    sheet, label, labels = _labelled(location, options)
    ignored, kept, categorical = (
        {columns.named(sheet, name, option) for name in getattr(options, option)}
        for option in ("ignore_columns", "keep_columns", "categorical_columns")
    )
    examples, lines = examples_of(sheet, label, labels, ignored, kept, categorical, options.decimal)
    return examples, "\n".join([sheet.summary, f"classes in column {sheet.title(label)}", *lines])


def read_corpus(location: str, options: TextOptions) -> tuple[Corpus, str]:
    """The documents, in the order of their file names or, for a table, of their text."""
    with files.reading(location):
        contents = _folders(location, options.max_megabytes)
    if contents is not None:
        documents = [
            (path.parent.name, files.decode(content, f"{location}/{path}", options.encoding))
            for path, content in contents
        ]
        return Corpus(documents), f"read {len(documents):,} .txt files from {location}"
    sheet, label, labels = _labelled(location, options)
    text = _column(sheet, options.text_column, TEXTS, "text_column")
    codes, texts = sheet.text(text)
    rows = zip(labels.tolist(), (texts[code] for code in codes), strict=True)
    used = f"classes in column {sheet.title(label)}, text in {sheet.title(text)}"
    if others := [at for at in range(len(sheet.columns)) if at not in (label, text)]:
        used += f"; columns ignored: {sheet.titles(others)}"
    return Corpus(sorted(rows)), f"{sheet.summary}\n{used}"


def _folders(location: str, max_megabytes: float) -> list[tuple[PurePosixPath, bytes]] | None:
    """The .txt files in the deepest folders of a folder or a zip; None if it is a table."""
    root = Path(location)
    if root.is_dir():
        found = {p.relative_to(root).as_posix(): p.stat().st_size for p in root.rglob("*.*")}
        names = _documents(found, location, max_megabytes)
        if not names:
            raise InputError(f"{location} must hold a folder of .txt files for each class.")
        return [(PurePosixPath(name), (root / name).read_bytes()) for name in names]
    if root.suffix.lower() != ".zip":
        return None
    with zipfile.ZipFile(root) as archive:
        found = {info.filename: info.file_size for info in files.members(archive)}
        names = _documents(found, location, max_megabytes)
        return [(PurePosixPath(name), archive.read(name)) for name in names] if names[1:] else None


def _documents(sizes: dict[str, int], location: str, max_megabytes: float) -> list[str]:
    names = [n for n in sizes if n.lower().endswith(".txt") and not files.is_hidden(Path(n))]
    folders = {PurePosixPath(name).parent for name in names}
    outer = {PurePosixPath(), *(parent for folder in folders for parent in folder.parents)}
    names = sorted(name for name in names if PurePosixPath(name).parent not in outer)
    files.require_size(sum(sizes[name] for name in names), location, max_megabytes)
    return names


def _labelled(location: str, options: ClassOptions) -> tuple[Sheet, int, np.ndarray]:
    given = options.label_column
    sheet = read_sheet(location, options, [[columns.wanted_names(given, LABELS)]])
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
    return sheet, column, np.array(values)[codes]


def _column(sheet: Sheet, given: str | int | None, usual: frozenset[str], option: str) -> int:
    found = (
        columns.find(sheet, usual, option) if given is None else columns.named(sheet, given, option)
    )
    if found is None:
        raise InputError(f"{sheet.name}: set `{option}` to a column's name, or its number from 1.")
    return found
