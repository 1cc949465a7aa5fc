"""Fitting a table to a width in LaTeX: by wrapping, then by smaller type, then in parts."""

import re
from itertools import count
from typing import NamedTuple

import numpy as np

from knnlab.report.tables.table import Block, Cell, Table

# Upper bounds in em for Computer Modern, which is wider than Times, Libertine and their like.
WIDTHS = {
    0.28: ".,:;!'il[]|",
    0.34: " -fj",
    0.40: "()rstI",
    0.45: "cez",
    0.50: "0123456789ago/*?$†",
    0.56: "bdhknpquvxyJS_",
    0.70: "BEFLPZ",
    0.79: "ACDGHKNOQRTUVXYw±×−+=<>@&",
    0.84: "m%#",
}
EM = {char: width for width, chars in WIDTHS.items() for char in chars}
WIDEST, BOLD = 1.03, 1.16
LONG_WORD = 16  # letters after which a word may be broken
PIECE = re.compile(rf"[^\s-]{{1,{LONG_WORD}}}-?")


class Type(NamedTuple):
    size: int
    stretch: float  # smaller sizes have wider letters
    gap: int  # half the space between columns
    text: int  # the width below which a column of names is not wrapped
    prose: int  # and one of sentences


TYPES = (Type(9, 1.03, 5, 120, 110), Type(8, 1.07, 4, 70, 80), Type(7, 1.14, 3, 45, 60))


class Part(NamedTuple):
    """Some of a table's columns, by position, with their widths in points."""

    widths: dict[int, float]
    type: Type


def width(cell: Cell, type: Type) -> float:
    text = re.sub(r"[_^]", "", cell.text) if cell.tex else cell.text.replace(" ± ", " ±")
    ems = sum(EM.get(char, WIDEST) for char in text + cell.mark)
    return ems * type.size * type.stretch * (BOLD if cell.bold or cell.italic else 1)


def is_words(cell: Cell) -> bool:
    return not cell.tex and re.search(r"[^\W\d_]{3}", cell.text) is not None


def fit(table: Table) -> list[Part]:
    """The parts to stack, each at most `table.width` wide."""
    blocks = table.blocks()
    columns = list(range(max(len(block.header) for block in blocks)))
    for type in TYPES:
        least, most = _needs(table, blocks, type)
        if whole := _share(columns, least, most, type, table.width):
            return [whole]
    repeated = min(table.repeated, len(columns) - 1)
    stub, rest, type = columns[:repeated], columns[repeated:], TYPES[1]
    least, most = _needs(table, blocks, type)
    for number in count(2):
        pieces = [[*stub, *piece.tolist()] for piece in np.array_split(rest, number) if len(piece)]
        if number > len(rest):  # one column alone is too wide, so break whatever it holds
            least = least / 2
        parts = [_share(piece, least, most, type, table.width) for piece in pieces]
        if all(parts):
            break
    return [part for part in parts if part]


def _needs(table: Table, blocks: list[Block], type: Type) -> np.ndarray:
    """Each column's width when wrapped as far as looks well, and when not wrapped at all."""
    needs = np.zeros((2, max(len(block.header) for block in blocks)))
    for block in blocks:
        for row in [block.header, *block.rows]:
            for at, cell in enumerate(row):
                least = most = width(cell, type)
                if is_words(cell):
                    floor = type.prose if at >= len(table.header) - table.prose else type.text
                    if row is block.header and at:
                        floor = 0
                    words = (cell._replace(text=word) for word in PIECE.findall(cell.text))
                    least = max(*(width(word, type) for word in words), min(most, floor))
                needs[:, at] = np.maximum(needs[:, at], (least, most))
    return needs


def _share(
    columns: list[int], least: np.ndarray, most: np.ndarray, type: Type, room: float
) -> Part | None:
    """Each column gets what it needs, and the rest in proportion to what it lacks."""
    least, most = least[columns], most[columns]
    spare = room - 1 - 2 * type.gap * (len(columns) - 1) - least.sum()
    if spare < 0:
        return None
    lacking = most - least
    widths = most if lacking.sum() <= spare else least + lacking * spare / lacking.sum()
    return Part(dict(zip(columns, widths.tolist(), strict=True)), type)
