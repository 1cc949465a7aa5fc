"""Writing a table in the format that a file's name asks for."""

from pathlib import Path

from knnlab.report.tables.latex import latex
from knnlab.report.tables.table import Table, write_csv
from knnlab.report.templating import render


def write_table(table: Table, path: Path) -> None:
    if path.suffix == ".csv":
        write_csv(table.data, path)
    elif path.suffix == ".tex":
        path.write_text(latex(table), "utf-8")
    else:
        path.write_text(render("table.md", table=table), "utf-8")
