"""A user's table as cells of text, and errors that point at a file, a line and a column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knnlab.data.datasets import Column
from knnlab.data.layout import NUMBER, key
from knnlab.errors import InputError, nearest

GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d+)?") for mark in ".,"}
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})


@dataclass
class Sheet:
    name: str
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    place: Callable[[int], str]  # of a row in the file, such as "line 7"
    summary: str
    separator: str = ""  # empty unless the file is delimited text
    nominal: tuple[int, ...] = ()  # the columns that the file declares to be categories

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def only(self, rows: np.ndarray) -> "Sheet":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, place=lambda row: self.place(int(rows[row])))

    def titles(self, columns: Iterable[int]) -> str:
        return ", ".join(map(self.title, columns))

    def sample(self, column: int) -> list[str]:
        """Some of the column's values that are not missing."""
        values = map(_trimmed, pc.unique(self.columns[column][:100_000])[:200].to_pylist())
        return [value for value in values if value.lower() not in MISSING]

    def title(self, column: int) -> str:
        return (
            f"'{self.header[column]}'" if self.header and self.header[column] else str(column + 1)
        )

    def find(self, usual: Iterable[str], option: str) -> int | None:
        """The column with a usual name. If two have one, the user must choose."""
        found = [at for at, name in enumerate(self.header or []) if key(name) in usual]
        if len(found) > 1:
            titles = " and ".join(map(self.title, found))
            raise InputError(f"{self.name}: columns {titles} could both be meant. Set `{option}`.")
        return found[0] if found else None

    def named(self, wanted: str | int, option: str) -> int:
        """The column with this name, or this number counted from 1."""
        if (found := self.find([key(str(wanted))], option)) is not None and isinstance(wanted, str):
            return found
        if str(wanted).isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        hint = nearest(wanted, self.header) if self.header else "The file has no header."
        raise InputError(
            f"{self.name} has no column '{wanted}'. {hint} "
            f"`{option}` takes a name, or a number from 1 to {len(self.columns)}."
        )

    def cells(self, column: int) -> Column:
        """The column's text, without the spaces around it."""
        encoded = self.columns[column].combine_chunks().dictionary_encode()
        values = [_trimmed(value) for value in encoded.dictionary.to_pylist()]
        return Column(encoded.indices.to_numpy(), values)

    def text(self, column: int) -> Column:
        cells = self.cells(column)
        if "" in cells.values:
            self.fail(column, cells.values.index(""), "the value is missing.")
        return cells

    def numbers(self, columns: Sequence[int], decimal: str | None) -> np.ndarray:
        """Rows × columns of finite numbers, or NaN for missing. They have one decimal mark."""
        cells = {
            column: Column(codes, [value.replace("−", "-") for value in values])
            for column, (codes, values) in zip(columns, map(self.cells, columns), strict=True)
        }
        decimal = decimal or self._decimal_mark(cells)
        other = "," if decimal == "." else "."
        parsed = []
        for column, (codes, values) in cells.items():
            numbers = np.empty(len(values))
            for code, value in enumerate(values):
                plain = value.replace(other, "") if GROUPED[other].fullmatch(value) else value
                is_number = NUMBER.fullmatch(plain) and other not in plain
                numbers[code] = float(plain.replace(",", ".")) if is_number else np.nan
                if not np.isfinite(numbers[code]) and value.lower() not in MISSING:
                    mark = f" with '{decimal}' as its decimal mark" if other in plain else ""
                    self.fail(column, code, f"'{value[:40]}' is not a number{mark}.")
            parsed.append(numbers[codes])
        return np.column_stack(parsed)

    def fail(self, column: int, code: int, problem: str) -> NoReturn:
        """Report the first cell of the column that holds the value with this code."""
        row = int(np.argmax(self.cells(column).codes == code))
        self.fail_at(row, column, problem)

    def fail_at(self, row: int, column: int, problem: str) -> NoReturn:
        if self.separator and row in (0, len(self) - 1) and "`" not in problem:
            problem += " If the line holds units or totals, put its number in `ignore_lines`."
        raise InputError(f"{self.name}, {self.place(row)}, column {self.title(column)}: {problem}")

    def _decimal_mark(self, cells: dict[int, Column]) -> str:
        """A comma, if some value can be read no other way."""
        doubtful, has_point = None, False
        for column, (_, values) in cells.items():
            for code, value in enumerate(values):
                if "," in value and NUMBER.fullmatch(value):
                    if not GROUPED[","].fullmatch(value):
                        return ","
                    doubtful = doubtful or (column, code, value)
                if "." in value and not GROUPED["."].fullmatch(value):
                    has_point = True
                elif "." in value and self.separator == ";":  # where 1.250 is often 1250
                    doubtful = doubtful or (column, code, value)
        if doubtful and not has_point:
            column, code, value = doubtful
            self.fail(column, code, f"'{value}' could be a decimal or thousands. Set `decimal`.")
        return "."


def _trimmed(value: str) -> str:
    text = value.strip()
    # A parser does not see the quotes in `a, "b"`.
    is_quoted = value[:1] == " " and len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1] if is_quoted else text
