"""A table as tidy data and as it is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from knnlab.report import names

PAGE, COLUMN = 506, 241  # points: the text of a two-column paper, and one of its columns


class Cell(NamedTuple):
    text: str
    bold: bool = False
    tex: str = ""  # ours, and not escaped; `text` then only sets the column's width
    underline: bool = False
    italic: bool = False
    mark: str = ""  # raised, after the text


Row = Sequence[str | Cell]


class Heading(list[str | Cell]):
    """A row that heads the rows below it, in place of the header."""


class Block(NamedTuple):
    header: list[Cell]
    rows: list[list[Cell]]


@dataclass
class Table:
    """A table of a report, which is written as CSV, Markdown and LaTeX.

    Parameters
    ----------
    title
        Its heading.
    data
        What the CSV file holds. It is also what is shown, unless there is a `header`.
    header
        The titles of the columns to show in its place.
    rows
        The cells to show under them, as text.
    notes
        Sentences under the table.
    keys
        How many leading columns are left blank where they repeat the row above.
    prose
        How many trailing columns hold sentences.
    stub
        How many leading columns each part repeats, if the table is too wide for LaTeX. With 0 they
        are the `keys`.
    width
        The most that it may take in LaTeX, in points.
    is_headline
        Whether it is also on the first screen of the page.
    """

    title: str
    data: pd.DataFrame
    header: Row = ()
    rows: Sequence[Row] = ()
    notes: list[str] = field(default_factory=list)
    keys: int = 1
    prose: int = 0
    stub: int = 0
    width: int = PAGE
    is_headline: bool = False

    def __post_init__(self) -> None:
        if not self.header:
            self.header = list(map(str, self.data.columns))
            self.rows = [list(map(_text, row)) for row in self.data.itertuples(index=False)]

    @property
    def repeated(self) -> int:
        return self.stub or self.keys or 1

    def blocks(self) -> list[Block]:
        """The rows under each header, as cells, padded to the header's length."""
        blocks = [Block(_cells(self.header), [])]
        above: list[Cell] = []
        for row in self.rows:
            cells = _cells(row)
            if isinstance(row, Heading):
                blocks.append(Block(cells, []))
                above = []
                continue
            same = 0
            while same < min(self.keys, len(above), len(cells)) and cells[same] == above[same]:
                same += 1
            padding = [Cell("")] * (len(blocks[-1].header) - len(cells))
            blocks[-1].rows.append([Cell("")] * same + cells[same:] + padding)
            above = cells
        return blocks


def _text(value: object) -> str:
    return names.short(value, 4) if isinstance(value, float) else str(value)


def _cells(row: Row) -> list[Cell]:
    return [Cell(cell) if isinstance(cell, str) else cell for cell in row]


def best_in_bold(texts: Iterable[str], values: Iterable[float], digits: int = 3) -> list[Cell]:
    """The highest value in bold, and any that is shown as equal to it."""
    rounded = pd.Series(list(values), dtype=float).round(digits)
    return [Cell(t, bool(v == rounded.max())) for t, v in zip(texts, rounded, strict=True)]
