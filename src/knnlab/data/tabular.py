"""Reading CSV, TSV, MovieLens, RecBole and Parquet files into a Sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from knnlab.data import files, layout
from knnlab.data.sheet import Sheet
from knnlab.errors import InputError


@dataclass(frozen=True)
class Options:
    """What a user can say about a file. None means: work it out, or ask."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    max_megabytes: float = files.MAX_MEGABYTES


def read_sheet(
    location: str,
    options: Options,
    recognise: layout.Recogniser,
    usual: Sequence[str] = (),
    headerless: bool = False,
) -> Sheet:
    """The table in a file. With `headerless`, a first row that is not recognised is data."""
    name, content = files.read_bytes(location, options.max_megabytes, usual)
    if content.startswith(b"PAR1"):
        sheet = _parquet(name, content, options.max_megabytes)
    else:
        text = files.decode(content, name, options.encoding)
        del content
        try:
            found = layout.detect(text, recognise, options.separator, options.header, headerless)
            sheet = _delimited(name, text, found)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    if not sheet.columns or not len(sheet.columns[0]):
        raise InputError(f"{name} has no rows of data.")
    return sheet


def from_arrow(name: str, table: pa.Table) -> Sheet:
    columns = [
        pa.chunked_array([[""] * len(column)], pa.string())
        if pa.types.is_nested(column.type)
        else column.cast(pa.string()).fill_null("")
        for column in table.columns
    ]
    summary = f"read {table.num_rows:,} rows from {name}"
    return Sheet(name, table.column_names, columns, lambda row: f"row {row + 1}", summary)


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


def _delimited(name: str, text: str, found: layout.Layout) -> Sheet:
    text, delimiter = layout.one_character(text, found.separator)
    table = _parse(text.split("\n", found.skip_lines)[found.skip_lines :], delimiter, found.width)
    is_ragged = table is None
    if is_ragged or ('"' in text and text.count("\n") > found.skip_lines + len(table or ())):
        _find_fault(text, delimiter, found)
    if table is None:
        raise InputError("its rows cannot be split into columns. Check its quotation marks.")
    # Exports that were joined end to end repeat their header.
    unwanted = [[""] * found.width, *filter(None, [found.header])]
    trimmed = [pc.utf8_trim_whitespace(column) for column in table.columns]
    drop = reduce(pc.or_, (reduce(pc.and_, map(pc.equal, trimmed, row)) for row in unwanted))
    del trimmed
    dropped = pc.sum(drop).as_py() or 0
    table = table.filter(pc.invert(drop)) if dropped else table

    def place(row: int) -> str:
        records = layout.records(text, delimiter)
        data = (r for r in records if r.line > found.skip_lines and r.cells != found.header)
        return f"line {next(islice(data, row, None)).line}"

    summary = (
        f"read {table.num_rows:,} rows from {name} (separator {found.separator!r}, "
        f"{'a' if found.header else 'no'} header"
        + f", {found.title_lines} lines above the table skipped" * bool(found.title_lines)
        + f", {dropped} empty or header rows dropped" * bool(dropped)
        + ")"
    )
    return Sheet(name, found.header, table.columns, place, summary, found.separator)


def _parse(body: list[str], delimiter: str, width: int) -> pa.Table | None:
    """The rows, all as text, or None if one has another number of cells."""
    names = [str(column) for column in range(width)]
    parse = pa.csv.ParseOptions(
        delimiter=delimiter,
        quote_char=delimiter != layout.STAND_IN and '"',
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


def _find_fault(text: str, delimiter: str, found: layout.Layout) -> None:
    """Name the line with an open quotation mark or the wrong number of cells, if there is one."""
    body = "\n" * found.skip_lines + "".join(text.split("\n", found.skip_lines)[found.skip_lines :])
    for line, _, cells in layout.records(body, delimiter, strict=True):
        if len(cells) < found.width:
            column = f"'{found.header[len(cells)]}'" if found.header else len(cells) + 1
            raise InputError(f"line {line}, column {column}: the value is missing.")
        if len(cells) > found.width:
            raise InputError(
                f"line {line} has {len(cells)} cells, and the table has {found.width} columns. "
                f"Put quotation marks around values that hold {found.separator!r}, or set "
                "`separator`."
            )
