"""A user's table as cells of text, and errors that point at a file, a line and a column."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.core.errors import InputError
from knnlab.data.datasets import Column

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
ERROR_CELL = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!)")
WHOLE = re.compile(r"[+-]?\d+(\.0+)?")
ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")


class NoRows(InputError):
    """A file has a header at most."""


@dataclass
class Sheet:
    name: str
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    place: Callable[[int], str]  # of a row in the file, such as "line 7"
    summary: str
    separator: str = ""  # empty unless the file is delimited text
    nominal: tuple[int, ...] = ()  # the columns that the file declares to be categories
    lists: dict[int, pa.ChunkedArray] = field(default_factory=dict)  # whose `columns` are empty

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def only(self, rows: np.ndarray) -> "Sheet":
        columns = [column.take(rows) for column in self.columns]
        lists = {at: column.take(rows) for at, column in self.lists.items()}
        return replace(self, columns=columns, lists=lists, place=lambda n: self.place(int(rows[n])))

    def titles(self, columns: Iterable[int]) -> str:
        return ", ".join(map(self.title, columns))

    def sample(self, column: int) -> list[str]:
        """Some of the column's values that are not missing."""
        values = map(_trimmed, pc.unique(self.columns[column][:100_000])[:200].to_pylist())
        return [value for value in values if value.lower() not in MISSING]

    def examples(self, column: int, n: int = 3) -> str:
        """In the form that is left out of a dataset's record."""
        return f"(such as {', '.join(repr(value[:30]) for value in self.sample(column)[:n])})"

    def title(self, column: int) -> str:
        return (
            f"'{self.header[column]}'" if self.header and self.header[column] else str(column + 1)
        )

    def cells(self, column: int) -> Column:
        """The column's text, without the spaces around it."""
        encoded = self.columns[column].combine_chunks().dictionary_encode()
        values = [_trimmed(value) for value in encoded.dictionary.to_pylist()]
        return Column(encoded.indices.to_numpy(), values)

    def ids(self, column: int) -> Column:
        """What a spreadsheet has made of an id is refused."""
        ids = self.unchecked_ids(column)
        for code, value in enumerate(ids.values):
            if ERROR_CELL.fullmatch(value):
                self.fail(column, code, f"'{value}' is a spreadsheet's error, and no id.")
            if ROUNDED.fullmatch(value):
                self.fail(column, code, f"the id '{value}' has lost digits. Store ids as text.")
        return ids

    def unchecked_ids(self, column: int) -> Column:
        """In a column of whole numbers, 12.0 is 12."""
        codes, values = self.cells(column)
        if all(WHOLE.fullmatch(value) or value.lower() in MISSING for value in values):
            values = [value.partition(".")[0] for value in values]
        return Column(codes, values)

    def text(self, column: int) -> Column:
        cells = self.cells(column)
        if "" in cells.values:
            self.fail(column, cells.values.index(""), "the value is missing.")
        return cells

    def fail(self, column: int, code: int, problem: str) -> NoReturn:
        """Report the first cell of the column that holds the value with this code."""
        row = int(np.argmax(self.cells(column).codes == code))
        self.fail_at(row, column, problem)

    def fail_at(self, row: int, column: int, problem: str) -> NoReturn:
        if self.separator and row in (0, len(self) - 1) and "`" not in problem:
            problem += " If the line holds units or totals, put its number in `ignore_lines`."
        raise InputError(f"{self.name}, {self.place(row)}, column {self.title(column)}: {problem}")


def _trimmed(value: str) -> str:
    text = value.strip()
    # A parser does not see the quotes in `a, "b"`.
    is_quoted = value[:1] == " " and len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1] if is_quoted else text
