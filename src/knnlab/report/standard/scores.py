"""The main table: every algorithm on every measure, and how far ours is from the others."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from knnlab.config.description import Setup, Study
from knnlab.evaluate.measures import sign_of
from knnlab.report import names
from knnlab.report.claims import how_tested
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.results import Frame, Results
from knnlab.report.standard import tuning
from knnlab.report.tables.table import COLUMN, Cell, Heading, Row, Table
from knnlab.report.verdicts import LEVEL

AHEAD, BEHIND, OPENED = "*", "†", "‡"
ByAlgorithm = dict[str, Cell]  # by algorithm
GAIN = " gain"  # a row's key that no algorithm can have


class Scores(Exhibit):
    place = "Results", 1

    def files(self, study: Study) -> list[str]:
        return table_files("table")

    def show(self, results: Results) -> Shown:
        yield "table", table(results)


class OneColumn(Exhibit):
    place = "", 0

    def files(self, study: Study) -> list[str]:
        return ["table_column.tex"]

    def show(self, results: Results) -> Shown:
        yield "table_column", replace(table(results, spread=False), width=COLUMN)


def by_algorithm(
    results: Results,
    measures: Callable[[Setup], list[str]],
    column: Callable[[Setup, str], ByAlgorithm],
    labels: dict[str, str],
) -> tuple[Row, list[Row]]:
    """A header and rows: a block per set-up or a block per measure, whichever makes fewer."""
    pairs = [(setup, measure) for setup in results.setups for measure in measures(setup)]
    is_per_measure = len({measure for _, measure in pairs}) < len(results.setups)
    blocks: dict[str, list[tuple[str, str, ByAlgorithm]]] = {}
    for setup, measure in pairs:
        titles = results.dataset_labels[setup.name], results.measure_labels[measure]
        corner, title = titles[::-1] if is_per_measure else titles
        key = measure if is_per_measure else setup.name
        blocks.setdefault(key, []).append((corner, title, column(setup, measure)))
    rows: list[Row] = []
    for block in blocks.values():
        corners, heads, columns = zip(*block, strict=True)
        rows.append(Heading([corners[0], *heads]))
        for name, label in labels.items():
            if any(name in cells for cells in columns):
                rows.append([label, *(cells.get(name, "") for cells in columns)])
    return (rows[0], rows[1:]) if rows else (["algorithm"], [])


def table(results: Results, spread: bool = True) -> Table:
    labels = dict(results.labels)
    if results.study.ours in labels:
        labels[results.ours] += " (ours)"
    for name in labels.keys() & results.study.variants:
        labels[name] += " (variant of ours)"
    header, rows = by_algorithm(
        results,
        lambda setup: [measure.name for measure in results.measures(setup)],
        partial(_column, results, spread=spread),
        labels | {GAIN: "gain on best rival"},
    )
    data, notes = results.means, _notes(results, spread)
    if opened := {(s.name, name) for s in results.setups for name in results.opened_data(s)}:
        pairs = zip(data.dataset, data.algorithm, strict=True)
        data = data.assign(note=["opened the data" if pair in opened else "" for pair in pairs])
        notes.append(
            f"{OPENED} The model opened the dataset's own file, which holds the test data."
        )
    return Table("Every algorithm on every measure", data, header, rows, notes)


def _column(results: Results, setup: Setup, measure: str, spread: bool) -> ByAlgorithm:
    scores, ours = results.scores(setup, measure), results.ours
    digits = digits_for(scores)
    opened = results.opened_data(setup)
    merits = results.merits(setup, measure).drop(opened)
    shown = {name: round(merit, digits) for name, merit in merits.items()}
    has_best = len(shown) > 1 and any(
        m.selects for m in results.measures(setup) if m.name == measure
    )
    best, *second = sorted(set(shown.values()), reverse=True)[:2] or [math.nan]
    marks = dict.fromkeys(opened, OPENED)
    if ours in shown and measure in results.tested(setup):
        for rival in shown.keys() - {ours}:
            test = results.compare(setup, measure, ours, rival)
            marks[rival] = {1: AHEAD, 0: "", -1: BEHIND}[test.sign()]
    cells = {name: Cell("not run", italic=True) for name in results.entered(setup)}
    for name, mean, std in scores.itertuples():
        cells[name] = Cell(
            names.spread(mean, std if spread else math.nan, digits),
            bold=has_best and shown.get(name) == best,
            underline=has_best and shown.get(name) in second,
            mark=marks.get(name, ""),
        )
    if rivals := [name for name in shown if name in marks and name not in results.study.variants]:
        rival = str(merits[rivals].idxmax())
        gain = _gain(merits[ours], merits[rival])
        cells[GAIN] = Cell(gain, mark=marks[rival])
    return cells


def digits_for(scores: Frame) -> int:
    """Four where the values are small, or where no standard deviation takes the room."""
    return 4 if scores["mean"].abs().max() < 0.1 or scores["std"].isna().all() else 3


def _gain(ours: float, rival: float) -> str:
    return f"{(ours - rival) / abs(rival):+.1%}".replace("-", "−") if rival else "n/a"


def _notes(results: Results, spread: bool) -> list[str]:
    has_spread = spread and results.means["std"].notna().any()
    notes = [
        "Mean ± sample standard deviation over the runs: one for each outer split and seed."
        if has_spread
        else "Means on the test data."
    ]
    if len(results.labels) > 1:
        ours = results.labels[results.ours]
        notes[0] += (
            f" Bold: the best. Underlined: the runner-up. {AHEAD} marks a rival that {ours} "
            f"significantly leads, and {BEHIND} one that it trails (plain p below {LEVEL}). "
            f"The gain is that of {ours}, "
            f"as a share of its best rival's mean. {how_tested(results)}"
        )
        notes += stand_in(results)
    lower = [label for name, label in results.measure_labels.items() if sign_of(name) < 0]
    notes += [f"{label}: lower is better." for label in lower]
    return notes + tuning.shortcuts(results) + absences(results)


def stand_in(results: Results) -> list[str]:
    if results.study.ours or len(results.labels) < 2:
        return []
    first = results.labels[results.ours]
    return [f"The study names no algorithm as ours, so its first, {first}, stands in."]


def absences(results: Results) -> list[str]:
    """What did not run, and why."""
    where = results.dataset_labels
    setups = [
        f"{where[s.name]} was not run: {s.not_run}." for s in results.study.setups if s.not_run
    ]
    return setups + [
        f"{results.labels[name]} was not run on {where[setup]}: {model.not_run.rstrip('.')}."
        for (setup, name), model in results.models.items()
        if model.not_run
    ]
