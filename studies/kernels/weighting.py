"""Exhibit: each kernel's gain over plain KNN across datasets, and the answer that follows from it.

It reads algorithms named <reading>_<kernel>, and compares each with its reading's <reading>_knn.
"""

import pandas as pd

from knnlab.config.description import Study
from knnlab.extend import Exhibit, table_files
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Cell, Row, Table
from knnlab.report.verdicts import LEVEL

READINGS = {"poster": "With the poster's k and raw features", "tuned": "With k tuned and scaling"}
KERNELS = {"gaussian": "Gaussian", "epanechnikov": "Epanechnikov", "inverse": "inverse distance"}
SCALE = "for scale"
KEYS = ["reading", "algorithm", "baseline"]
COUNTS = ["wins", "ties", "losses", "significant_wins", "significant_losses"]
ROUNDING = 1e-9  # of the records: a smaller difference is a tie


class Weighting(Exhibit):
    answer_from: str | None = None  # the group of set-ups that the answer rests on; None: all

    def files(self, study: Study) -> list[str]:
        return table_files("weighting")

    def show(self, results: Results) -> Shown:
        yield "weighting", table(results, self.answer_from)


def table(results: Results, answer_from: str | None) -> Table:
    gains = _gains(results)
    data = _summary(gains, [*KEYS, "group"])
    groups = list(dict.fromkeys(setup.group or "all" for setup in results.setups))
    rows: list[Row] = []
    for (reading, algorithm, baseline), block in data.groupby(KEYS, sort=False):
        label = _kernel(algorithm)
        if reading == SCALE:
            label = f"{results.labels[algorithm]} minus {results.labels[baseline]}"
        cells = {row.group: _cells(row) for _, row in block.iterrows()}
        rows.append([reading, label, *(c for g in groups for c in cells.get(g, ["", ""]))])
    header = [
        "reading",
        "kernel",
        *(h for g in groups for h in (f"gain, {g} data", "won/tied/lost")),
    ]

    where = ""
    if answer_from in groups:
        gains, where = gains[gains.group == answer_from], f" of the group '{answer_from}'"
    kernels = _summary(gains[gains.reading != SCALE], KEYS)
    notes = [_answer(block, where) for _, block in kernels.groupby("reading", sort=False)]
    notes.append(
        "Gain: percentage points over the same reading's plain KNN, as the mean over a group's "
        f"datasets. In brackets: the wins and losses with a plain p below {LEVEL}, by Nadeau and "
        "Bengio's test. The answer is yes if the best kernel wins significantly on most datasets, "
        "and a little if it gains on average and wins more often than it loses, with no more "
        "significant losses than wins. The best kernel is picked on these same results, which "
        "flatters its gain."
    )
    title = "Should I weight my neighbours, and with what?"
    return Table(title, data, header, rows, notes, stub=2)


def _pairs(results: Results) -> list[tuple[str, str, str]]:
    """Reading, algorithm and baseline."""
    pairs = [
        (reading, name, f"{reading}_knn")
        for reading in READINGS
        for name in results.labels
        if name.startswith(f"{reading}_") and name != f"{reading}_knn"
    ]
    others = [name for name in results.labels if not name.startswith(("poster_", "tuned_"))]
    return [*pairs, (SCALE, "tuned_knn", "poster_knn"), *((SCALE, a, "tuned_knn") for a in others)]


def _gains(results: Results) -> Frame:
    """One row per pair and dataset."""
    rows = []
    for reading, algorithm, baseline in _pairs(results):
        for setup in results.setups:
            if {algorithm, baseline} <= set(results.ran(setup)):
                test = results.compare(setup, results.headline(setup), algorithm, baseline)
                won, lost = test.lead > ROUNDING, test.lead < -ROUNDING
                clear = test.p < LEVEL
                counts = won, not (won or lost), lost, won and clear, lost and clear
                keys = reading, algorithm, baseline, setup.group or "all"
                rows.append((*keys, 1, test.lead, *map(int, counts)))
    return Frame(rows, columns=[*KEYS, "group", "datasets", "gain", *COUNTS])


def _summary(gains: Frame, keys: list[str]) -> Frame:
    how = {"datasets": "sum", "gain": "mean"} | dict.fromkeys(COUNTS, "sum")
    return gains.groupby(keys, sort=False).agg(how).reset_index()


def _answer(kernels: Frame, where: str) -> str:
    best = kernels.loc[kernels.gain.idxmax()]
    name = _kernel(best.algorithm)
    mostly_wins = best.wins > best.losses and best.significant_wins >= best.significant_losses
    if best.gain > ROUNDING and best.significant_wins > best.datasets / 2:
        answer = f"yes, with {name}"
    elif best.gain > ROUNDING and mostly_wins:
        answer = f"it helps a little, most with {name}"
    else:
        answer = "no"
    return (
        f"{READINGS[best.reading]}: {answer}. On the {names.counted(best.datasets, 'dataset')}"
        f"{where}, {(kernels.gain > ROUNDING).sum()} of {len(kernels)} kernels gain on average "
        f"({_points(kernels.gain.min())} to {_points(best.gain)} points). The best, {name}, wins "
        f"on {best.wins} ({best.significant_wins} significantly) and loses on {best.losses} "
        f"({best.significant_losses} significantly)."
    )


def _cells(row: pd.Series) -> list[str | Cell]:
    def count(total: int, significant: int) -> str:
        return f"{total} ({significant})" if significant else str(total)

    won, lost = count(row.wins, row.significant_wins), count(row.losses, row.significant_losses)
    return [_points(row.gain), f"{won} / {row.ties} / {lost}"]


def _kernel(algorithm: str) -> str:
    name = algorithm.partition("_")[2]
    return KERNELS.get(name, name)


def _points(gain: float) -> str:
    return f"{100 * gain:+z.2f}".replace("-", "−")
