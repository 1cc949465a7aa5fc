"""The study's two tables, and the judge of whether the libraries agree."""

from collections.abc import Iterator
from math import nan
from typing import cast

from knnlab.config.description import Claim, Setup, Study
from knnlab.extend import FAILS, HOLDS, NOISE, Exhibit, Table, Verdict, table_files
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.results import Comparison, Frame, Results
from knnlab.report.standard.cost import training_times
from knnlab.report.tables.table import Cell, Row

MEASURE = "ndcg@10"
COLUMNS = ["dataset", "measure", "algorithm", "baseline", "mean", "difference", "low", "high"]
HEADER = ["nDCG@10", "difference", "95% interval", "CPU s"]
NOTE = (
    "Scores are means over the seeds, ± their standard deviation where the seed matters. Bold: the "
    "paired interval does not hold 0, without a correction for many tests. CPU s: the median "
    "seconds for one fit, without the time for scoring. Times differ from run to run."
)


class Matched(Exhibit):
    groups: dict[str, list[str]]  # by algorithm: ours, and then each library's

    def files(self, study: Study) -> list[str]:
        return table_files("matched")

    def show(self, results: Results) -> Shown:
        data, rows = [], list[Row]()
        for group, members in self.groups.items():
            for name, record, cells in _against_first(results, members):
                library = results.labels[name].rpartition(" in ")[2]
                data.append(record)
                rows.append([group, library, *cells])
        title, frame = "At matched parameters", Frame(data, columns=COLUMNS)
        header = ["algorithm", "library", *HEADER]
        notes = [f"A difference is from the first row of its group. {NOTE}"]
        yield "matched", Table(title, frame, header, rows, notes, stub=2, is_headline=True)


class Tuned(Exhibit):
    algorithms: list[str]

    def files(self, study: Study) -> list[str]:
        return table_files("tuned")

    def show(self, results: Results) -> Shown:
        data, rows = [], list[Row]()
        trials = results.grid.groupby("algorithm").trial.nunique()
        for name, record, cells in _against_first(results, self.algorithms):
            data.append(record)
            rows.append([results.labels[name], str(trials.get(name, "none")), *cells])
        title, frame = "Tuned on equal budgets", Frame(data, columns=COLUMNS)
        notes = [f"A difference is from the first row. {NOTE}"]
        header = ["algorithm", "trials", *HEADER]
        yield "tuned", Table(title, frame, header, rows, notes, is_headline=True)


def _against_first(results: Results, members: list[str]) -> Iterator[tuple[str, list[object], Row]]:
    """Each member that ran, with its row of the CSV file and its cells."""
    seconds = training_times(results).data.set_index(["dataset", "algorithm"]).fit_seconds
    for setup in results.setups:
        ran = [name for name in members if name in results.ran(setup)]
        for name in ran:
            mean, std = results.scores(setup, MEASURE).loc[name]
            record = [setup.name, MEASURE, name, ran[0], mean]
            score = names.spread(mean, std, 4) if std > 1e-12 else names.short(mean, 4)
            time = f"{seconds[setup.name, name]:.2f}"
            if name == ran[0]:
                yield name, [*record, nan, nan, nan], [score, "", "", time]
            else:
                test = results.compare(setup, MEASURE, name, ran[0])
                gap = Cell(_signed(test.difference), bool(test.sign()))
                record += test.difference, test.low, test.high
                yield name, record, [score, gap, _interval(test), time]


def _interval(test: Comparison) -> str:
    return f"{_signed(test.low)} to {_signed(test.high)}"


def _signed(value: float) -> str:
    return names.short(value, 4, "+" if round(value, 4) else "z")


def agree(results: Results, claim: Claim, setup: Setup | None) -> Verdict:
    """A claim that the libraries agree with knnlab is judged by the 95% interval of each one's
    difference in nDCG@10. It is supported if every interval lies within the margin, refuted if one
    lies wholly beyond it, and otherwise inconclusive.
    """
    assert setup
    margin, [ours] = cast(float, claim.settings["margin"]), claim.winner
    tests = [results.compare(setup, MEASURE, name, ours) for name in claim.over]
    within = sum(-margin <= test.low and test.high <= margin for test in tests)
    beyond = sum(test.high < -margin or margin < test.low for test in tests)
    farthest = max(tests, key=lambda test: abs(test.difference))
    evidence = (
        f"Of {len(tests)}, {within} within the margin and {beyond} beyond it. Farthest: "
        f"{results.labels[farthest.algorithm]}, at {_signed(farthest.difference)} "
        f"({_interval(farthest)})."
    )
    if within == len(tests):
        return Verdict(HOLDS, evidence)
    verdict = NOISE if abs(farthest.difference) <= margin else FAILS
    return Verdict(verdict, evidence, finding="refuted" if beyond else "inconclusive")
