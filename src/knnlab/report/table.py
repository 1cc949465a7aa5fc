"""A table as tidy data and as it is shown, and its CSV, Markdown and LaTeX."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from knnlab.report import escape


class Cell(NamedTuple):
    text: str
    bold: bool = False
    tex: str = ""  # ours, and not escaped


Row = Sequence[str | Cell]


@dataclass
class Table:
    title: str
    data: pd.DataFrame
    header: Row
    rows: Sequence[Row]
    notes: list[str] = field(default_factory=list)
    keys: int = 1  # leading columns that are left blank where they repeat the row above
    prose: int = 0  # trailing columns that hold sentences

    def cells(self) -> list[list[Cell]]:
        """The header, then the rows."""
        rows = [
            [Cell(c) if isinstance(c, str) else c for c in r] for r in [self.header, *self.rows]
        ]
        shown = rows[:2]
        for above, row in pairwise(rows[1:]):
            same = next((at for at in range(self.keys) if row[at] != above[at]), self.keys)
            shown.append([Cell("")] * same + row[same:])
        return [row + [Cell("")] * (len(self.header) - len(row)) for row in shown]

    def markdown(self) -> str:
        def line(row: list[Cell]) -> str:
            texts = [
                f"**{escape.markdown(c.text)}**" if c.bold else escape.markdown(c.text) for c in row
            ]
            return f"| {' | '.join(texts)} |"

        header, *rows = self.cells()
        body = "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])
        notes = map(escape.markdown, self.notes)
        return "\n\n".join([f"**{escape.markdown(self.title)}**", body, *notes]) + "\n"

    def latex(self) -> str:
        def line(row: list[Cell]) -> str:
            texts = [(cell.tex or escape.latex(cell.text), cell.bold) for cell in row]
            return (
                " & ".join(rf"\textbf{{{text}}}" if bold else text for text, bold in texts) + r" \\"
            )

        header, *rows = self.cells()
        columns = "l" * (len(header) - self.prose) + "p{5cm}" * self.prose
        lines = [f"% {' '.join(text.split())}" for text in [self.title, *self.notes]]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header)]
        for index, row in enumerate(rows):
            starts_group = index == 0 or (self.keys > 0 and bool(row[0].text))
            lines += [r"\midrule"] * starts_group + [line(row)]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"]) + "\n"


def best_in_bold(texts: Iterable[str], values: Iterable[float]) -> list[Cell]:
    """The highest value in bold, and any that is shown as equal to it."""
    rounded = pd.Series(list(values), dtype=float).round(3)
    return [Cell(t, bool(v == rounded.max())) for t, v in zip(texts, rounded, strict=True)]


def write_csv(data: pd.DataFrame, path: Path) -> None:
    texts = [name for name in data if not pd.api.types.is_numeric_dtype(data[name])]
    safe = data.assign(**{name: data[name].map(escape.spreadsheet) for name in texts})
    safe.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def write_tables(tables: dict[str, Table], outputs: Iterable[Path]) -> None:
    """Write each output from the table of its name; the JSON file takes them all, for the page."""
    for path in outputs:
        if path.suffix == ".json":
            shown = {
                name: {"title": t.title, "cells": t.cells(), "notes": t.notes, "prose": t.prose}
                for name, t in tables.items()
            }
            path.write_text(json.dumps(shown))
        elif path.suffix == ".csv":
            write_csv(tables[path.stem].data, path)
        else:
            table = tables[path.stem]
            path.write_text(table.latex() if path.suffix == ".tex" else table.markdown(), "utf-8")
