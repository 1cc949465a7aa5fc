"""Ours beside the figures that a paper printed, for the first screen of a reproduction."""

from knnlab.report import names
from knnlab.report.results import SCORE, Results
from knnlab.report.tables.table import Row, Table


def beside(results: Results) -> list[Table]:
    """The study's `ours` if the paper printed it, and else each algorithm that it did."""
    both = results.means.merge(results.printed.dropna(subset="printed")[[*SCORE, "printed"]])
    if results.ours in set(both.algorithm):
        both = both[both.algorithm == results.ours]
    rows: list[Row] = [
        [
            results.labels[row.algorithm],
            results.dataset_labels[row.dataset],
            results.label_of(row.measure),
            names.spread(row.mean, row.std),
            names.short(row.printed),
            names.short(row.mean - row.printed, sign="+"),
        ]
        for row in both.itertuples()
    ]
    header = ["algorithm", "dataset", "measure", "ours", "printed", "difference"]
    return [Table("Ours beside the printed figures", both, header, rows, keys=2)] if rows else []
