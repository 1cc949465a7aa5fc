"""A table as LaTeX that needs only booktabs."""

import re

from knnlab.report import escape
from knnlab.report.tables import latex_widths
from knnlab.report.tables.latex_widths import Part, Type
from knnlab.report.tables.table import Block, Cell, Table
from knnlab.report.templating import render


def latex(table: Table) -> str:
    parts = latex_widths.fit(table)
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
    first_own = list(part.widths)[min(table.repeated, len(part.widths) - 1)]
    blocks: list[Block] = [b for b in table.blocks() if is_first or len(b.header) > first_own]
    return [
        {"header": _row(block.header, part, "b"), "rows": [_row(r, part, "t") for r in block.rows]}
        for block in blocks
    ]


def _row(row: list[Cell], part: Part, anchor: str) -> list[str]:
    texts = []
    for at, room in part.widths.items():
        cell = row[at] if at < len(row) else Cell("")
        if latex_widths.width(cell, part.type) <= room + 1e-6:
            text = _styled(cell, escape.latex(cell.text))
        else:
            text = _styled(cell, _breakable(cell, part.type, room))
            text = rf"\parbox[{anchor}]{{{room:.1f}pt}}{{\raggedright\strut {text}\strut}}"
        texts.append(text)
    return texts


def _breakable(cell: Cell, type: Type, room: float) -> str:
    """The text, with leave to break anywhere in a word that is wider than its column."""

    def word(found: re.Match[str]) -> str:
        is_wide = latex_widths.width(cell._replace(text=found[0], mark=""), type) > room + 1e-6
        return (r"\allowbreak{}" if is_wide else "").join(map(escape.latex, found[0]))

    return re.sub(r"[^\s-]+-?", word, " ".join(cell.text.split()))


def _styled(cell: Cell, escaped: str) -> str:
    text = cell.tex or escaped.replace(r" $\pm$ ", r"\,$\pm$\,")
    if cell.underline:
        text = rf"\underline{{\smash{{{text}}}}}"
    if cell.italic:
        text = rf"\textit{{{text}}}"
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    return rf"{text}\textsuperscript{{{escape.latex(cell.mark)}}}" if cell.mark else text
