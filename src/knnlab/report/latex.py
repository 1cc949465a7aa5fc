"""A table as LaTeX that needs only booktabs."""

import re

from knnlab.report import escape, fitting
from knnlab.report.fitting import LONG_WORD, Part
from knnlab.report.table import Block, Cell, Table
from knnlab.report.templating import render


def latex(table: Table) -> str:
    parts = fitting.fit(table)
    return render(
        "table.tex",
        comments=[" ".join(text.split()) for text in [table.title, *table.notes]],
        type=parts[0].type,
        grouped=table.keys > 0,
        parts=[
            {"columns": len(part.widths), "blocks": _blocks(table, part, part is parts[0])}
            for part in parts
        ],
    )


def _blocks(table: Table, part: Part, is_first: bool) -> list[dict[str, object]]:
    """The blocks that have something in this part's columns."""
    first_own = list(part.widths)[min(table.stub or table.keys, len(part.widths) - 1)]
    blocks: list[Block] = [b for b in table.blocks() if is_first or len(b.header) > first_own]
    return [
        {"header": _row(block.header, part, "b"), "rows": [_row(r, part, "t") for r in block.rows]}
        for block in blocks
    ]


def _row(row: list[Cell], part: Part, anchor: str) -> list[str]:
    texts = []
    for at, room in part.widths.items():
        cell = row[at] if at < len(row) else Cell("")
        text = _text(cell)
        if fitting.width(cell, part.type) > room + 1e-6:
            text = rf"\parbox[{anchor}]{{{room:.1f}pt}}{{\raggedright\strut {text}\strut}}"
        texts.append(text)
    return texts


def _text(cell: Cell) -> str:
    pieces = re.split(rf"(?<=\S{{{LONG_WORD}}})(?=\S)", " ".join(cell.text.split()))
    text = cell.tex or r"\allowbreak{}".join(map(_escaped, pieces))
    for command, is_on in ("underline", cell.underline), ("textit", cell.italic):
        if is_on:
            text = rf"\{command}{{{text}}}"
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    return rf"{text}\textsuperscript{{{escape.latex(cell.mark)}}}" if cell.mark else text


def _escaped(text: str) -> str:
    return escape.latex(text).replace(r" $\pm$ ", r"\,$\pm$\,")
