"""Reading delimited text, workbooks, JSON lines, ARFF and Parquet into a Sheet."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knnlab.core.errors import InputError
from knnlab.data.read import dialect, files, workbook
from knnlab.data.read.sheet import NoRows, Sheet
from knnlab.data.settings import FileOptions

ARFF = re.compile(r"(?:\s|%[^\n]*\n)*@relation\b", re.IGNORECASE)
JSON = re.compile(r"\s*(\[\s*)?\{\s*[\"']")
EXACT_UP_TO = 2**53  # a larger float may have lost digits
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average):?( ?\(.*\))?", re.IGNORECASE)


def read_sheet(
    location: str,
    options: FileOptions,
    headers: dialect.Headers,
    usual: Sequence[str] = (),
    headerless: bool = False,
    one_column: bool = False,
) -> Sheet:
    """The table in a file. With `headerless`, a first row that is no known header is data."""
    name, content, options = content_of(location, options, usual)
    if not content or content.isspace():
        raise NoRows(f"{name} is empty.")
    if content.startswith(b"PAR1"):
        sheet = _parquet(name, content, options.max_megabytes)
    else:
        text = text_of(name, content, options)
        del content
        if ARFF.match(text):
            sheet = _arff(name, text)
        elif JSON.match(text):
            sheet = _json_lines(name, text)
        else:
            try:
                found = dialect.detect(
                    text, headers, options.separator, options.header, headerless, one_column
                )
                sheet = _delimited(name, text, found)
            except InputError as error:
                raise type(error)(f"{name}: {error}") from error
    if not len(sheet):
        raise NoRows(f"{name} has no rows of data.")
    sheet.summary += ignored_lines(options)
    return sheet


def content_of(
    location: str, options: FileOptions, usual: Sequence[str] = ()
) -> tuple[str, bytes, FileOptions]:
    """The file's name, its bytes and how to read them. A workbook has become CSV."""
    name, content = files.read_bytes(location, options.max_megabytes, usual)
    if not content.startswith((workbook.XLSX, workbook.XLS)):
        return name, content, options
    file, member = files.split_member(location)
    sheet = (member if file == name else "") or options.sheet
    text = workbook.as_csv(name, content, sheet, options.decimal or ".", options.max_megabytes)
    as_csv = options.model_copy(update={"separator": ",", "encoding": None})
    return location if file == name else name, text.encode(), as_csv


def text_of(name: str, content: bytes, options: FileOptions) -> str:
    """The file's text. Ignored lines are left empty, so that the others keep their numbers."""
    text = files.decode(content, name, options.encoding)
    if not options.ignore_lines:
        return text
    lines = text.split("\n")
    for number in options.ignore_lines:
        if not 1 <= number <= len(lines) or not lines[number - 1].strip():
            raise InputError(f"{name} has nothing on line {number}, which `ignore_lines` names.")
    for number in options.ignore_lines:
        lines[number - 1] = ""
    return "\n".join(lines)


def ignored_lines(options: FileOptions) -> str:
    numbers = ", ".join(map(str, options.ignore_lines))
    return f"; lines ignored: {numbers}" if numbers else ""


def refuse_total_row(sheet: Sheet) -> None:
    """A spreadsheet's last row may sum up the others, and would pass for a user or a class."""
    if not sheet.separator:
        return
    for at, column in enumerate(sheet.columns):
        last = column[-1].as_py()
        if TOTAL.fullmatch(last.strip()) and pc.sum(pc.equal(column, last)).as_py() == 1:
            advice = "Put its number in `ignore_lines` or, if it is data, move it up."
            sheet.fail_at(len(sheet) - 1, at, f"'{last}' looks like a row of totals. {advice}")


def from_arrow(name: str, table: pa.Table) -> Sheet:
    columns = [_as_text(column).fill_null("") for column in table.columns]
    summary = f"read {table.num_rows:,} rows from {name}"
    sheet = Sheet(name, table.column_names, columns, lambda row: f"row {row + 1}", summary)
    sheet.lists = {at: c for at, c in enumerate(table.columns) if hasattr(c.type, "value_field")}
    return sheet


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids come out as they would be written: no 1.2e+10, and UUIDs with their hyphens."""
    if pa.types.is_nested(column.type):
        return pa.chunked_array([[""] * len(column)], pa.string())
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        if (pc.max(pc.abs(column)).as_py() or 0) < EXACT_UP_TO:
            with suppress(pa.ArrowInvalid):  # unless all are whole
                column = column.cast(pa.int64())
    if column.type not in (pa.uuid(), pa.binary(16)):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return pa.chunked_array([[*map(_written, column.to_pylist())]], pa.string())


def _written(cell: object) -> str:
    if isinstance(cell, bytes):
        return str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    return "" if cell is None else str(cell)


def _json_lines(name: str, text: str) -> Sheet:
    from pyarrow.json import ReadOptions, read_json

    try:
        options = ReadOptions(block_size=2**24, use_threads=False)
        table = read_json(pa.BufferReader(text.encode()), options)
        for at, (title, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            is_long = (
                pa.types.is_floating(column.type) and pc.max(pc.abs(column)).as_py() >= EXACT_UP_TO
            )
            if is_long or pa.types.is_timestamp(column.type):
                lines = filter(str.strip, text.split("\n"))  # again, to keep it as it was written
                rows = (json.loads(line, parse_int=str, parse_float=str) for line in lines)
                table = table.set_column(at, title, pa.array(row.get(title) for row in rows))
        return from_arrow(name, table)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(
            f"{name} is not JSON lines, with one object on each line and one type for each key: "
            f"{error}"
        ) from error


def _arff(name: str, text: str) -> Sheet:
    from scipy.io import arff

    try:
        rows, meta = arff.loadarff(io.StringIO(text))
    except (OSError, ValueError, LookupError, NotImplementedError, StopIteration) as error:
        raise InputError(
            f"{name} cannot be read as dense ARFF with numeric and nominal attributes in ASCII "
            f"({error}). Save it as CSV."
        ) from error
    columns = {title: np.ascontiguousarray(rows[title]) for title in meta.names()}
    sheet = from_arrow(name, pa.table(columns))
    sheet.nominal = tuple(at for at, kind in enumerate(meta.types()) if kind == "nominal")
    return sheet


def _parquet(name: str, content: bytes, max_megabytes: float) -> Sheet:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        stored = sum(meta.row_group(g).total_byte_size for g in range(meta.num_row_groups))
        files.require_size(max(stored, 4 * meta.num_rows * meta.num_columns), name, max_megabytes)
        table = file.read()
        # pandas stores a frame's row numbers under such names.
        return from_arrow(
            name,
            table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")]),
        )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file: {error}") from error


def _delimited(name: str, text: str, found: dialect.Dialect) -> Sheet:
    text, delimiter = dialect.one_character(text, found.separator)
    if has_stray_quotes := dialect.has_stray_quotes(text, delimiter, found):
        text, delimiter = text.replace(delimiter, dialect.STAND_IN), dialect.STAND_IN
    table = _parse(text.split("\n", found.skip_lines)[found.skip_lines :], delimiter, found.width)
    is_ragged = table is None
    if is_ragged or ('"' in text and text.count("\n") > found.skip_lines + len(table or ())):
        _find_fault(text, delimiter, found)
    if table is None:
        raise InputError("its rows cannot be split into columns. Check its quotation marks.")
    # Exports that were joined end to end repeat their header.
    unwanted = [[""] * found.width, *filter(None, [found.header])]

    def holds(column: pa.ChunkedArray, cell: str) -> pa.ChunkedArray:
        return pc.equal(pc.utf8_trim_whitespace(column), cell)

    drop = reduce(pc.or_, (reduce(pc.and_, map(holds, table.columns, row)) for row in unwanted))
    dropped = pc.sum(drop).as_py() or 0
    table = table.filter(pc.invert(drop)) if dropped else table

    def place(row: int) -> str:
        records = dialect.records(text, delimiter)
        data = (r for r in records if r.line > found.skip_lines and r.cells != found.header)
        return f"line {next(islice(data, row, None)).line}"

    notes = [f"separator {found.separator!r}" if found.width > 1 else "one column"]
    notes.append("a header" if found.header else "no header")
    if has_stray_quotes:
        notes.append("quotation marks are text")
    if found.title_lines:
        notes.append(f"{found.title_lines} lines above the table skipped")
    if dropped:
        notes.append(f"{dropped} empty or header rows dropped")
    summary = f"read {table.num_rows:,} rows from {name} ({', '.join(notes)})"
    return Sheet(name, found.header, table.columns, place, summary, found.separator)


def _parse(body: list[str], delimiter: str, width: int) -> pa.Table | None:
    """The rows, all as text, or None if one has another number of cells."""
    names = [str(column) for column in range(width)]
    parse = pa.csv.ParseOptions(
        delimiter=delimiter,
        quote_char=delimiter != dialect.STAND_IN and '"',
        newlines_in_values=True,
        invalid_row_handler=lambda row: "error" if row.text.strip(f' \t"{delimiter}') else "skip",
    )
    try:
        return pa.csv.read_csv(
            pa.BufferReader(("".join(body) + "\n").encode()),
            pa.csv.ReadOptions(column_names=names, block_size=2**24, use_threads=False),
            parse,
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _find_fault(text: str, delimiter: str, found: dialect.Dialect) -> None:
    """Name the line with an open quotation mark or the wrong number of cells, if there is one."""
    body = "\n" * found.skip_lines + "".join(text.split("\n", found.skip_lines)[found.skip_lines :])
    for line, _, cells in dialect.records(body, delimiter, strict=True):
        if len(cells) < found.width:
            column = f"'{found.header[len(cells)]}'" if found.header else len(cells) + 1
            raise dialect.UnevenRows(f"line {line}, column {column}: the value is missing.")
        if len(cells) > found.width and dialect.is_cut_in_single_quotes(cells):
            raise InputError(f"line {line}: {dialect.SINGLE_QUOTES}")
        if len(cells) > found.width:
            raise dialect.UnevenRows(
                f"line {line} has {len(cells)} cells, and the table has {found.width} columns. "
                f"Put quotation marks around values that hold {found.separator!r}, or set "
                "`separator`."
            )
