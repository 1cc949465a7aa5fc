"""A delimited file's dialect: its separator, any title lines, and its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from knnlab.core.errors import InputError

# In order of precedence: in a file with semicolons, commas are decimal marks.
SEPARATORS = ("::", "\t", ";", ",", "|", " ")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
STAND_IN = "\x1f"  # for separators that are not one character, and where nothing is quoted
NO_SEPARATOR = "\x1e"  # for a single column, whose cells may be quoted
SAMPLE_ROWS, SAMPLE_CHARACTERS, MAX_TITLE_ROWS = 200, 2**20, 20
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
RECBOLE_TYPE = r":(token|float)(_seq)?$"
# Above sentences, one of these is the name of a column rather than a very short document.
TEXT_NAMES = frozenset({"text", "body", "content", "document", "message"})
TEXT_NAMES |= {"review", "sentence", "comment", "description"}
SINGLE_QUOTES = (
    "a value is in single quotes, which do not keep its separators in one cell. Save the file "
    'with double quotes (") around such values.'
)

# A header is known by its keys: it has one from each set, for any one of these alternatives.
Headers = Sequence[Sequence[frozenset[str]]]

csv.field_size_limit(2**31 - 1)


class UnevenRows(InputError):
    """The rows have different numbers of cells."""


class Record(NamedTuple):
    line: int  # the first, from 1
    last_line: int
    cells: list[str]


class Dialect(NamedTuple):
    separator: str
    header: list[str] | None
    width: int
    title_lines: int
    skip_lines: int  # titles and header


def key(name: str) -> str:
    """A column's name without case, spaces, punctuation or RecBole's type."""
    return re.sub(r"[\W_]", "", re.sub(RECBOLE_TYPE, "", name.strip().lower()))


def words(name: str) -> list[str]:
    """The words of a column's name.

    >>> words("unixReviewTime"), words("CustomerID"), words("paid_at:float")
    (['unix', 'review', 'time'], ['customer', 'id'], ['paid', 'at'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(RECBOLE_TYPE, "", name.strip()))
    return re.findall(r"[^\W_]+", spaced.lower())


def is_known(cells: list[str], headers: Headers) -> bool:
    keys = set(map(key, cells))
    return any(all(names & keys for names in header) for header in headers)


def one_character(text: str, separator: str) -> tuple[str, str]:
    """The text with a one-character separator, and that character."""
    if separator == " ":
        return re.sub(r"[ \t]+", " ", re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)), " "
    return (
        (text, separator) if len(separator) == 1 else (text.replace(separator, STAND_IN), STAND_IN)
    )


def records(
    text: str, delimiter: str, strict: bool = False, keep_empty: bool = False
) -> Iterator[Record]:
    """The rows that are not empty. With `keep_empty`, separators alone make a row."""
    quote = None if delimiter == STAND_IN else '"'
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quotechar=quote, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) or (keep_empty and len(cells) > 1):
                yield Record(line, reader.line_num, [cell.strip() for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: a quotation mark is not closed where its cell ends."
        ) from error


def has_stray_quotes(text: str, delimiter: str, found: Dialect) -> bool:
    """Whether each line is a whole row, and would not be if its quotation marks enclosed cells."""
    if '"' not in text:
        return False
    lines = [line for line in text.split("\n")[found.skip_lines :] if line.strip()]
    if any(line.count(delimiter) != found.width - 1 for line in lines):
        return False
    try:
        rows = list(records("\n".join(lines), delimiter, True))
    except InputError:
        return delimiter in ("\t", NO_SEPARATOR)  # which seldom quote; in others it is a slip
    return found.width > 1 and any(row.last_line > row.line for row in rows)


def is_cut_in_single_quotes(cells: list[str]) -> bool:
    """Whether a quote opens one cell and closes a later one, as in `'a` and `b'`."""
    opening = [at for at, cell in enumerate(cells) if cell[:1] == "'" and cell[-1] != "'"]
    return bool(opening) and any(cell.endswith("'") for cell in cells[opening[0] + 1 :])


def detect(
    text: str,
    headers: Headers,
    separator: str | None,
    header: bool | None,
    headerless: bool,
    one_column: bool = False,
) -> Dialect:
    """With `one_column`, a file that has no known header of several columns has only one."""
    if not text.strip():
        raise InputError("it is empty.")
    candidates = [SEPARATOR_NAMES.get(separator, separator)] if separator else SEPARATORS
    if one_column and not separator:  # in a line of text, any word could pass for a header
        candidates = [candidate for candidate in candidates if candidate != " "]
    samples = {
        candidate: list(
            islice(records(*one_character(text[:SAMPLE_CHARACTERS], candidate)), SAMPLE_ROWS)
        )
        for candidate in candidates
    }
    title_rows = 0 if header is False else MAX_TITLE_ROWS
    for candidate, rows in samples.items():
        for at, row in enumerate(rows[:title_rows]):
            fits = len(row.cells) == _usual_width(rows[at:])
            is_title = sum(map(bool, row.cells)) == 1 and not one_column
            if fits and not is_title and is_known(row.cells, headers):
                return Dialect(candidate, row.cells, len(row.cells), row.line - 1, row.last_line)
    if one_column:
        return _one_column(text, candidates[0] if separator else NO_SEPARATOR, headers, header)
    for candidate, rows in samples.items():
        cut = [row.line for row in rows if is_cut_in_single_quotes(row.cells)]
        if candidate != " " and 2 * len(cut) >= len(rows) > 0:
            raise InputError(f"line {cut[0]}: {SINGLE_QUOTES}")
    shares = {candidate: _usual_share(rows) for candidate, rows in samples.items()}
    # Spaces also stand beside other separators, so they never outbid one.
    best = max((share for candidate, share in shares.items() if candidate != " "), default=0)
    for candidate, rows in samples.items():
        if shares[candidate] >= 0.75 * best and (width := _usual_width(rows)):
            if not separator and all(_has_columns_inside(row.cells[0]) for row in rows[-3:]):
                raise InputError(f"both {candidate!r} and ',' could separate it. Set `separator`.")
            return _without_known_header(candidate, rows, width, False if headerless else header)
    advice = "" if separator else " Set `separator`."
    raise UnevenRows(f"its rows do not split into the same columns.{advice}")


def _one_column(text: str, separator: str, headers: Headers, header: bool | None) -> Dialect:
    rows = records(*one_character(text[:SAMPLE_CHARACTERS], separator))
    for row in islice(rows, 0 if header is False else MAX_TITLE_ROWS):
        if header or is_known(row.cells, headers):
            return Dialect(separator, row.cells[:1], 1, row.line - 1, row.last_line)
    return Dialect(separator, None, 1, 0, 0)


def _has_columns_inside(cell: str) -> bool:
    return bool(re.search(r"\S,\S|,$", cell)) and not NUMBER.fullmatch(cell)


def _usual_width(rows: list[Record]) -> int:
    """The number of cells that at least half of the rows have, or 0."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1).most_common(1)
    return widths[0][0] if widths and 2 * widths[0][1] >= len(rows) else 0


def _usual_share(rows: list[Record]) -> float:
    width = _usual_width(rows)
    return sum(len(row.cells) == width for row in rows) / max(len(rows), 1)


def _without_known_header(
    separator: str, rows: list[Record], width: int, header: bool | None
) -> Dialect:
    def is_title(cells: list[str]) -> bool:
        is_short = sum(map(bool, cells)) == 1 or len(cells) < width
        return is_short and not any(map(NUMBER.fullmatch, cells))

    at = next((at for at, row in enumerate(rows) if not is_title(row.cells)), 0)
    first, rest = rows[at], [row.cells for row in rows[at + 1 :] if len(row.cells) == width]
    if _is_header(first, rest) if header is None else header:
        if len(first.cells) != width:
            raise UnevenRows(
                f"line {first.line} has {len(first.cells)} cells; most rows have {width}."
            )
        return Dialect(separator, first.cells, width, first.line - 1, first.last_line)
    return Dialect(separator, None, width, first.line - 1, first.line - 1)


def _is_header(first: Record, rest: list[list[str]]) -> bool:
    columns = list(zip(first.cells, zip(*rest, strict=True), strict=False))
    is_number = [bool(NUMBER.fullmatch(cell)) for cell in first.cells]
    names_numbers = any(
        cell and not NUMBER.fullmatch(cell) and all(map(NUMBER.fullmatch, filter(None, below)))
        for cell, below in columns
    )
    if names_numbers and not any(is_number):
        return True
    counts_columns = len(first.cells) > 2 and first.cells == list(map(str, range(len(first.cells))))
    if not counts_columns and (any(is_number) or any(cell in below for cell, below in columns)):
        return False
    if any(key(cell) in TEXT_NAMES and " " in "".join(below) for cell, below in columns):
        return True
    raise InputError(
        f"line {first.line} ({', '.join(first.cells[:4])}) could be a header or data. "
        "Set `header` to true or false."
    )
