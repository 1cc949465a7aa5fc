"""Paired tests between algorithms."""

from itertools import combinations

from knnlab.config.description import Setup, Study
from knnlab.report import names
from knnlab.report.claims import how_tested, judge_all
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.results import Comparison, Frame, Results
from knnlab.report.standard import scores
from knnlab.report.tables.table import Cell, Table
from knnlab.report.verdicts import LEVEL, Lead


class Significance(Exhibit):
    place = "Results", 2

    def files(self, study: Study) -> list[str]:
        return table_files("significance")

    def show(self, results: Results) -> Shown:
        yield "significance", significance(results, judge_all(results)[1])


def against_ours(results: Results, setup: Setup, measure: str) -> list[Comparison]:
    ran, ours = results.ran(setup), results.ours
    rivals = [name for name in ran if name != ours] if ours in ran else []
    return [results.compare(setup, measure, ours, rival) for rival in rivals]


def significance(results: Results, claimed: list[Lead]) -> Table:
    corrected: dict[tuple[str, str, frozenset[str]], float] = {}
    for test, p in claimed:
        corrected[_pair(test)] = max(p, corrected.get(_pair(test), 0))
    tests = [
        results.compare(setup, measure, a, b)
        for setup in results.setups
        for measure in results.tested(setup)
        for a, b in combinations(results.ran(setup), 2)
    ]
    data = Frame(
        [(*test, corrected.get(_pair(test), test.p)) for test in tests],
        columns=[*Comparison._fields, "p_holm"],
    )
    data["runs"] = data.pop("runs")  # last, so that older columns keep their places

    def column(setup: Setup, measure: str) -> scores.ByAlgorithm:
        return {
            test.baseline: Cell(
                f"{names.short(test.difference, 4, '+')} ({names.p_value(test.p)})",
                bool(test.sign()),
            )
            for test in against_ours(results, setup, measure)
        }

    header, rows = scores.by_algorithm(results, results.tested, column, results.labels)
    note = (
        f"Mean difference and its plain p, with no correction for multiple tests. Bold: p below "
        f"{LEVEL}, unless a model that takes a seed has only one run. "
        f"{how_tested(results)} The CSV file has every pair, and each p as "
        "corrected within the claim that tests it."
    )
    title = f"{results.labels.get(results.ours, 'Ours')} minus each other algorithm"
    return Table(title, data, header, rows, [note, *scores.stand_in(results)])


def _pair(test: Comparison) -> tuple[str, str, frozenset[str]]:
    return test.dataset, test.measure, frozenset((test.algorithm, test.baseline))
