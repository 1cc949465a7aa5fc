"""A user's classification data: a table, or text as a table or as a folder per class."""

import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from knnlab.data import files
from knnlab.data.datasets import Corpus, Table
from knnlab.data.layout import key
from knnlab.data.sheet import Sheet
from knnlab.data.tabular import Options, read_sheet
from knnlab.errors import InputError

LABELS = frozenset({"label", "class", "target", "category"})
TEXTS = frozenset({"text", "body", "content", "document"})
ROW_NAMES = frozenset({"", "id", "index", "unnamed0"})


@dataclass(frozen=True)
class ClassOptions(Options):
    label_column: str | int | None = None
    text_column: str | int | None = None
    ignore_columns: tuple[str | int, ...] = ()
    label_case: str | None = None


def read_table(location: str, options: ClassOptions) -> tuple[Table, str]:
    sheet, label, labels = _labelled(location, options)
    unused = {sheet.named(name, "ignore_columns") for name in options.ignore_columns}
    unused |= {at for at, name in enumerate(sheet.header or []) if key(name) in ROW_NAMES}
    unused |= {at for at in range(len(sheet.columns)) if not any(sheet.cells(at).values)}
    columns = [at for at in range(len(sheet.columns)) if at not in unused and at != label]
    if not columns:
        raise InputError(f"{sheet.name} has no feature beside its label.")
    try:
        X = sheet.numbers(columns, options.decimal)
    except InputError as error:
        raise InputError(
            f"{error} Features are numbers; `ignore_columns` leaves some out."
        ) from error
    left_out = ", ".join(map(sheet.title, sorted(unused - {label})))
    return Table(X, labels), sheet.summary + f"; left out columns {left_out}" * bool(left_out)


def read_corpus(location: str, options: ClassOptions) -> tuple[Corpus, str]:
    """The documents, in the order of their file names or, for a table, of their text."""
    with files.reading(location):
        contents = _folders(location, options.max_megabytes)
    if contents is not None:
        documents = [
            (path.parent.name, files.decode(content, f"{location}/{path}", options.encoding))
            for path, content in contents
        ]
        return Corpus(documents), f"read {len(documents):,} .txt files from {location}"
    sheet, _, labels = _labelled(location, options)
    codes, texts = sheet.text(_column(sheet, options.text_column, TEXTS, "text_column"))
    rows = zip(labels.tolist(), (texts[code] for code in codes), strict=True)
    return Corpus(sorted(rows)), sheet.summary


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
    wanted = {key(given)} if isinstance(given, str) and not given.isdecimal() else LABELS
    sheet = read_sheet(location, options, lambda cells: bool(wanted & set(map(key, cells))))
    column = _column(sheet, given, LABELS, "label_column")
    codes, values = sheet.text(column)
    if options.label_case == "ignore":
        values = [value.lower() for value in values]
    spellings: dict[str, str] = {}
    for code, value in enumerate(values):
        if value.upper() in ("NA", "N/A", "NAN", "NULL", "?") and options.label_case != "keep":
            advice = "If it is a class, set `label_case` to keep."
            sheet.fail(column, code, f"'{value}' looks like a missing label. {advice}")
        if (
            first := spellings.setdefault(value.lower(), value)
        ) != value and not options.label_case:
            advice = "Set `label_case` to ignore or keep."
            sheet.fail(column, code, f"'{value}' and '{first}' could be one class. {advice}")
    return sheet, column, np.array(values)[codes]


def _column(sheet: Sheet, given: str | int | None, usual: frozenset[str], option: str) -> int:
    found = sheet.find(usual, option) if given is None else sheet.named(given, option)
    if found is None:
        raise InputError(f"{sheet.name}: set `{option}` to a column's name, or its number from 1.")
    return found
