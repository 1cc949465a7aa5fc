"""Exhibit: what each change to a model does to its score."""

import pandas as pd

from knnlab.config.description import Study
from knnlab.core.errors import require_among
from knnlab.extend import Exhibit, Table, table_files
from knnlab.report.exhibits.base import Shown
from knnlab.report.results import Results

NOTE = (
    "Each cell is the change in the measure that chose the parameters, from the model named first. "
    "A star marks a paired 95% interval that does not hold 0, without a correction for many tests."
)


class Parts(Exhibit):
    changes: dict[str, list[str]]  # a model: its variants

    def check(self, study: Study) -> None:
        named = [*self.changes, *(name for own in self.changes.values() for name in own)]
        require_among(named, study.labels, "the study has no algorithm")

    def files(self, study: Study) -> list[str]:
        return table_files("parts")

    def show(self, results: Results) -> Shown:
        data, rows = [], []
        for whole, variant in ((w, v) for w, variants in self.changes.items() for v in variants):
            cells = dict.fromkeys((setup.name for setup in results.setups), "")
            for setup in (s for s in results.setups if {whole, variant} <= {*results.ran(s)}):
                measure = results.headline(setup)
                found = results.compare(setup, measure, variant, whole)
                base = results.scores(setup, measure)["mean"][whole]
                data.append((*found[:4], found.difference, found.low, found.high))
                change = f"{found.difference / base:+.1%}".replace("-", "−") if base else ""
                cells[setup.name] = f"{change}*" if found.sign() else change
            rows.append([results.labels.get(name, name) for name in (whole, variant)])
            rows[-1] += cells.values()
        columns = ["dataset", "measure", "algorithm", "baseline", "difference", "low", "high"]
        header = ["model", "change", *(setup.label for setup in results.setups)]
        frame = pd.DataFrame(data, columns=columns)
        yield "parts", Table("What each part adds", frame, header, rows, [NOTE], keys=1, stub=2)
