"""Writing a table in the format that a file's name asks for."""

from pathlib import Path

import pandas as pd

from knnlab.report import escape
from knnlab.report.tables.latex import latex
from knnlab.report.tables.table import Table
from knnlab.report.templating import render


def write_table(table: Table, path: Path) -> None:
    if path.suffix == ".csv":
        write_csv(table.data, path)
    else:
        text = latex(table) if path.suffix == ".tex" else render("table.md", table=table)
        path.write_text(text, "utf-8")


def write_csv(data: pd.DataFrame, path: Path) -> None:
    data = data.rename(columns=lambda name: escape.spreadsheet(str(name)))
    texts = [name for name in data if not pd.api.types.is_numeric_dtype(data[name])]
    safe = data.assign(**{name: data[name].map(escape.spreadsheet) for name in texts})
    safe.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")
