"""Files with one line per user: a list of that user's items, a basket, or a row of a matrix."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import pyarrow as pa

from knnlab.core.errors import InputError
from knnlab.data.read import dialect
from knnlab.data.read.dialect import NUMBER, Record, key
from knnlab.data.read.sheet import MISSING, NoRows, Sheet
from knnlab.data.read.tabular import TOTAL, content_of, ignored_lines, text_of
from knnlab.data.settings import FileOptions

ZERO = re.compile(r"0+([.,]0*)?([eE][+-]?\d+)?")


def read_lists(
    location: str, options: FileOptions, usual: Sequence[str], users: frozenset[str]
) -> Sheet:
    """A sheet of user and item. `users` are the names by which a header is known."""
    name, separator, records = _records(location, options, usual)
    rows = [(record.line, [cell for cell in record.cells if cell]) for record in records]
    rows = [(line, cells) for line, cells in rows if cells]
    if rows and (key(rows[0][1][0]) in users if options.header is None else options.header):
        del rows[0]
    lists = [cells for _, cells in rows]
    if len(lists) > 2 and all(cells[0] == str(len(cells) - 1) for cells in lists):
        raise InputError(f"{name}: each line starts with a count of its items, and not a user.")
    is_one_cell = all(len(cells) <= 2 for cells in lists)
    if is_one_cell and not options.separator and any(re.search("[ ,;|]", c[-1]) for c in lists):
        raise InputError(
            f"{name}: {separator!r} follows the user, and something else seems to separate the "
            "items. Use one separator throughout, or set `separator`."
        )
    pairs = [(line, cells[0], item) for line, cells in rows for item in cells[1:]]
    summary = f"read {len(rows):,} lists from {name} (separator {separator!r})"
    return _sheet(name, ["user", "item"], pairs, summary + ignored_lines(options), separator)


def read_baskets(
    location: str, options: FileOptions, usual: Sequence[str], users: frozenset[str]
) -> Sheet:
    """A sheet of user and item, in which each basket is a user, numbered from 1."""
    name, separator, records = _records(location, options, usual)
    rows = [record for record in records if any(record.cells)][bool(options.header) :]
    pairs = [
        (row.line, str(n), item) for n, row in enumerate(rows, 1) for item in row.cells if item
    ]
    summary = f"read {len(rows):,} baskets from {name} (separator {separator!r})"
    return _sheet(name, ["user", "item"], pairs, summary + ignored_lines(options), separator)


def read_matrix(
    location: str, options: FileOptions, usual: Sequence[str], users: frozenset[str]
) -> Sheet:
    """A sheet of user, item and rating. Rows and columns without ids are numbered from 0."""
    name, separator, records = _records(location, options, usual)
    head = list(islice(records, dialect.SAMPLE_ROWS))
    if not head:
        raise NoRows(f"{name} is empty.")
    first = head[0].cells
    has_header = _has_header(name, head) if options.header is None else options.header
    body = head[1:] if has_header else head
    is_corner = has_header and key(first[0]) in users | {"", "id"}
    has_users = is_corner or any(_is_word(record.cells[0]) for record in body)
    start = 1 if has_users else 0
    items = first[start:] if has_header else [str(at) for at in range(len(first) - start)]
    triples, rows = [], 0
    for line, _, cells in chain(body, records):
        if len(cells) != len(first):
            raise InputError(
                f"{name}, line {line} has {len(cells)} cells, and line {head[0].line} has "
                f"{len(first)}. If one is no part of the matrix, put its number in `ignore_lines`."
            )
        user, rows = cells[0] if has_users else str(rows), rows + 1
        if TOTAL.fullmatch(user):
            raise InputError(f"{name}, line {line} holds totals. Put it in `ignore_lines`.")
        triples += [
            (line, user, item, cell)
            for item, cell in zip(items, cells[start:], strict=True)
            if cell != "0" and cell.lower() not in MISSING and not ZERO.fullmatch(cell)
        ]
    summary = (
        f"read a {rows:,} × {len(items):,} matrix from {name} (0 or empty is unrated; users are "
        f"{'in the first column' if has_users else 'the rows, from 0'}, items "
        f"{'in the header' if has_header else 'the columns, from 0'})"
    )
    header = ["user", "item", "rating"]
    return _sheet(name, header, triples, summary + ignored_lines(options), separator)


def _is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not NUMBER.fullmatch(cell)


def _has_header(name: str, head: list[Record]) -> bool:
    corner, *others = head[0].cells
    below = [record.cells[0] for record in head[1:]]
    if any(map(_is_word, others)) or (_is_word(corner) and not any(map(_is_word, below))):
        return True
    could_be_ids = len(set(filter(None, others))) == len(others) and not any(
        ZERO.fullmatch(cell) for cell in others[1:]
    )
    if could_be_ids and (len(others) > 5 or not NUMBER.fullmatch(corner) or corner == "0"):
        raise InputError(
            f"{name}: line {head[0].line} could hold item ids or ratings. Set `header` to true "
            "or false."
        )
    return False


def _records(
    location: str, options: FileOptions, usual: Sequence[str]
) -> tuple[str, str, Iterator[Record]]:
    name, content, options = content_of(location, options, usual)
    text = text_of(name, content, options)
    separator = options.separator or next((s for s in dialect.SEPARATORS if s in text), " ")
    separator = dialect.SEPARATOR_NAMES.get(separator, separator)
    text, delimiter = dialect.one_character(text, separator)

    def records() -> Iterator[Record]:
        for record in dialect.records(text, delimiter, strict=True, keep_empty=True):
            if record.last_line > record.line and any(delimiter in c for c in record.cells):
                raise InputError(
                    f"{name}, line {record.line}: a quotation mark joins it to the next lines. "
                    'Write the cell as """text" if the mark is part of it.'
                )
            yield record

    return name, separator, records()


def _sheet(
    name: str, header: list[str], rows: Sequence[tuple[object, ...]], summary: str, separator: str
) -> Sheet:
    """`rows` each start with their line."""
    if not rows:
        raise InputError(f"{name} has no user with an item. Check `layout` and `separator`.")
    columns = [
        pa.chunked_array([[row[at + 1] for row in rows]], pa.string()) for at in range(len(header))
    ]
    return Sheet(name, header, columns, lambda row: f"line {rows[row][0]}", summary, separator)
