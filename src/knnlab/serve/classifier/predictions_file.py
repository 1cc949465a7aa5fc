"""Predictions as a file: CSV for people, Parquet or JSON lines for programs."""

from functools import partial
from math import isnan
from os import PathLike
from pathlib import Path

from knnlab.core.errors import InputError
from knnlab.data.read.files import split_member
from knnlab.report.escape import spreadsheet
from knnlab.serve import lists_file
from knnlab.serve.classifier.training import TrainingRows
from knnlab.serve.lists_file import Fields
from knnlab.serve.output import write_rows

NO_KNOWN_WORD = "no known word, so the most common class"


def require_free(path: Path, source: object, force: bool) -> None:
    is_file = isinstance(source, str | PathLike)
    if is_file and path.resolve() == Path(split_member(str(source))[0]).resolve():
        raise InputError(f"`output` would overwrite the input file {path}.")
    lists_file.require_free(path, lists_file.PREDICTIONS, force)


def write(path: Path, rows: list[Fields], columns: list[str], training: TrainingRows) -> None:
    """In the format that the file's ending names, or else as CSV."""
    rows = [row | {"share": None} if isnan(row["share"]) else row for row in rows]
    parquet = partial(_parquet, columns=columns, training=training)
    write_rows(path, columns, rows, map(_for_people, rows), parquet)


def in_words(reason: Fields) -> str:
    where = f"row {reason['row']}" if isinstance(reason["row"], int) else reason["row"]
    opening = f": {reason['text']}" if reason.get("text") else ""
    return f"{where} ({reason['class']}, weight {reason['weight']:.3g}){opening}"


def _for_people(row: Fields) -> Fields:
    if row["share"] is None:
        cells = row | {"because": NO_KNOWN_WORD}
    else:
        because = " | ".join(map(in_words, row.get("because", [])))
        cells = row | {"share": f"{row['share']:.6g}", "because": because}
    return {name: spreadsheet(value) for name, value in cells.items()}


def _parquet(path: Path, rows: list[Fields], columns: list[str], training: TrainingRows) -> None:
    """The types depend on the classifier, and not on the answers that it gave."""
    import pyarrow as pa
    from pyarrow import parquet

    name = pa.array(training.classes).type
    reason = {"row": pa.array(training.rows[:1]).type, "class": name, "weight": pa.float64()}
    if training.openings:
        reason["text"] = pa.string()
    types = {"predicted": name, "share": pa.float64(), "because": pa.list_(pa.struct(reason))}
    types["row"] = pa.string() if rows and isinstance(rows[0]["row"], str) else pa.int64()
    schema = pa.schema({column: types[column] for column in columns})
    parquet.write_table(pa.Table.from_pylist(rows, schema), path)
