from pathlib import Path

from knnlab.report import poster_tables, records
from knnlab.report.names import METHODS
from knnlab.report.table import write_csv, write_tables


def run(
    inputs: list[Path],
    outputs: list[Path],
    datasets: list[tuple[str, str]],
    classifiers: list[tuple[str, str]],
    k: int,
) -> None:
    labels, rows = (
        records.Labels(dict(datasets), METHODS | dict(classifiers)),
        records.load(inputs, "holdouts"),
    )
    is_curve = rows.reading.str.startswith("curve_")
    accuracy, curves = (
        poster_tables.in_order(rows[~is_curve], labels),
        poster_tables.by_k(rows[is_curve]),
    )
    tables = {
        "sensitivity": poster_tables.sensitivity(accuracy, labels, k),
        "differences": poster_tables.differences(accuracy, labels),
        "choices": poster_tables.choices(accuracy, labels),
    }
    write_tables(tables, outputs[:-2])
    write_csv(accuracy[["dataset", "reading", "method", "holdout", "accuracy"]], outputs[-2])
    write_csv(curves, outputs[-1])
