"""Generated data is labelled wherever its results appear."""

from dataclasses import replace

from knnlab.config.description import Setup
from knnlab.report import names
from knnlab.report.results import Results
from knnlab.report.tables.table import Table


def label(setups: list[Setup]) -> str:
    """The label for what shows these set-ups; empty if none has generated data."""
    labels = [setup.label for setup in setups if setup.generated]
    return f"Generated data, not observed: {names.listed(labels)}." if labels else ""


def stamp(results: Results, figure: str) -> str:
    """A figure that is named after a set-up shows that one, and any other may show all."""
    own = [s for s in results.setups if figure == s.figure or figure.endswith(f"_{s.name}")]
    is_shared = f"{figure}.csv" in results.study.files
    return label(results.setups if is_shared or not own else own)


def labelled(results: Results, table: Table) -> Table:
    shown = set(table.data.get("dataset", results.dataset_labels))
    is_named = shown <= results.dataset_labels.keys()  # a user's table may hold labels instead
    note = label([setup for setup in results.setups if setup.name in shown or not is_named])
    return replace(table, notes=[*table.notes, note]) if note and note not in table.notes else table
