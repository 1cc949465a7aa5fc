"""What `show` reads: an exhibit's own rows, and printed figures."""

import json
from collections.abc import Iterable

from knnlab.report.results import Frame, Results
from knnlab.study.description import Setup


def rows_of(results: Results, exhibit: str, setups: Iterable[Setup], columns: list[str]) -> Frame:
    """The rows.json that an exhibit recorded on each of these set-ups."""
    paths = [results.exhibit(exhibit, setup) / "rows.json" for setup in setups]
    return Frame([row for path in paths for row in json.loads(path.read_bytes())], columns=columns)


def printed_figure(results: Results, dataset: str, measure: str, algorithm: str) -> float:
    """NaN where the paper has none."""
    rows = results.printed
    found = rows[(rows.dataset == dataset) & (rows.measure == measure)]
    return float(found.set_index("algorithm").printed.get(algorithm, float("nan")))
