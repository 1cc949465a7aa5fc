"""Our figures beside those of the study's printed.csv, among them, and as ranks."""

import numpy as np
import pandas as pd

from knnlab.config.description import Setup, Study
from knnlab.core.errors import InputError
from knnlab.evaluate.measures import sign_of
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Cell, Heading, Row, Table

PRINTED, RUN, NOT_RUN = "printed", "run", "not run"


class AmongPrinted(Exhibit):
    reproduces: dict[str, str] = {}  # our algorithm: the printed one whose parameters it has
    reproduces_on: dict[str, dict[str, str]] = {}  # by set-up, where the printed names differ
    rank_of: list[str] = []  # default: the study's `ours`
    unranked: list[str] = []  # that take no place among those run, as the study's `variants`
    left_out: list[str] = []  # of these tables altogether
    marks: dict[str, list[str]] = {}  # a remark: the algorithms, ours or printed, that get it
    notes: list[str] = []

    def files(self, study: Study) -> list[str]:
        return table_files("standing", "among_printed", "reproduced")

    def show(self, results: Results) -> Shown:
        yield "standing", standing(results, self)
        yield "among_printed", among_printed(results, self)
        yield "reproduced", reproduced(results, self)

    def printed_names(self, setup: Setup) -> dict[str, str]:
        return self.reproduces | self.reproduces_on.get(setup.name, {})


def reproduced(results: Results, options: AmongPrinted) -> Table:
    data, rows = [], []
    for setup in results.setups:
        printed = _printed(results, setup)
        if printed.empty:
            continue
        first, *others = _measures(results, setup)
        digits = _digits(printed)
        for name, theirs in options.printed_names(setup).items():
            if name not in setup.entrants:
                continue
            figures = printed[printed.algorithm == theirs].set_index("measure").printed
            gaps = {}
            for measure in [first, *others]:
                mean, figure = _mean(results, setup, measure, name), figures.get(measure, np.nan)
                gaps[measure] = mean - figure
                data.append((setup.name, measure, name, theirs, mean, figure, gaps[measure]))
            rows.append(
                [
                    setup.label,
                    results.measure_labels[first],
                    theirs,
                    names.short(_mean(results, setup, first, name), 4) or NOT_RUN,
                    names.short(figures.get(first, np.nan), digits) or "not printed",
                    names.short(gaps.pop(first), 4, "+"),
                    _largest(results, pd.Series(gaps, dtype=float).dropna()),
                ]
            )
    columns = ["dataset", "measure", "algorithm", "printed_as", "mean", "printed", "difference"]
    header = ["dataset", "measure", "algorithm", "ours", "printed", "difference"]
    header += ["largest on another measure"]
    note = "Nothing is tuned here: each row runs at the parameters that the authors give."
    title = "The printed baselines, run again"
    return Table(title, Frame(data, columns=columns), header, rows, [note, *options.notes], keys=2)


def among_printed(results: Results, options: AmongPrinted) -> Table:
    data = []
    rows: list[Row] = []
    for setup in results.study.setups:
        measures, printed = _measures(results, setup), _printed(results, setup)
        entries = [
            (name, name, PRINTED, source, block.set_index("measure").printed.to_dict())
            for (source, name), block in printed.groupby(["source", "algorithm"], sort=False)
        ]
        for name in _contestants(results, setup, options):
            means = {measure: _mean(results, setup, measure, name) for measure in measures}
            reason = setup.not_run or results.models[setup.name, name].not_run
            origin = NOT_RUN if reason else RUN
            entries.append((name, results.labels[name], origin, reason or "", means))
        turn = -sign_of(measures[0])
        entries.sort(key=lambda e: np.nan_to_num(turn * e[4].get(measures[0], np.nan), nan=np.inf))
        rows.append(Heading([setup.label, "", *(results.measure_labels[m] for m in measures)]))
        for name, label, origin, note, values in entries:
            figures = [values.get(measure, np.nan) for measure in measures]
            for measure, value in zip(measures, figures, strict=True):
                data.append((setup.name, measure, name, origin, note, value))
            where = f"printed ({note})" if origin == PRINTED else origin
            where += "".join(f"; {mark}" for mark, of in options.marks.items() if name in of)
            texts = [label, where, *(names.short(value, _digits(printed)) for value in figures)]
            rows.append([Cell(text, origin == RUN and bool(text)) for text in texts])
    frame = Frame(data, columns=["dataset", "measure", "algorithm", "origin", "note", "value"])
    missing = frame[frame.origin == NOT_RUN].drop_duplicates(["dataset", "algorithm"])
    own = [
        "Bold rows were run here, and the others are as printed in the source named. Rows are "
        "sorted by the first measure. Runs at the authors' parameters have a table of their own.",
        *(
            f"{results.labels[row.algorithm]} on {results.dataset_labels[row.dataset]} was not "
            f"run: {row.note.rstrip('.')}."
            for row in missing.itertuples()
        ),
    ]
    header, *body = rows or [[]]
    title = "Our results among the printed ones"
    return Table(title, frame, list(header), body, [*own, *options.notes], keys=0, stub=2)


def standing(results: Results, options: AmongPrinted) -> Table:
    data = []
    rows: list[Row] = []
    for setup in results.setups:
        measure, printed = _measures(results, setup)[0], _printed(results, setup)
        digits = _digits(printed)
        figures = printed[printed.measure == measure].set_index("algorithm").printed
        unranked = *options.unranked, *results.study.variants
        contestants = [a for a in _contestants(results, setup, options) if a not in unranked]
        run = pd.Series({a: _mean(results, setup, measure, a) for a in contestants}).dropna()
        sign = sign_of(measure)
        top = sign * (sign * figures).max()
        leaders = names.listed(figures.index[figures == top])
        best = f"{leaders} {names.short(top, digits)}" if leaders else ""
        for name in options.rank_of or [results.ours]:
            if name not in setup.entrants:
                continue
            mean = _mean(results, setup, measure, name)
            among_run = _rank(sign * mean, sign * run.drop(name, errors="ignore"))
            among_figures = (
                _rank(sign * round(mean, digits), sign * figures) if len(figures) else (None, None)
            )
            data.append((setup.name, measure, name, mean, *among_run, *among_figures))
            start = [setup.label, results.measure_labels[measure], results.labels[name]]
            places = [f"{at} of {of}" if at else "" for at, of in (among_run, among_figures)]
            rows.append([*start, names.short(mean, digits) or NOT_RUN, *places, best])
    ranks = ["rank_run", "of_run", "rank_printed", "of_printed"]
    frame = Frame(data, columns=["dataset", "measure", "algorithm", "mean", *ranks])
    header = ["dataset", "measure", "algorithm", "ours", "among those run", "among the printed"]
    note = (
        "Each count includes the algorithm itself. Those run at the authors' parameters are left "
        "out. Among the printed, ours is first rounded to their digits, and equal figures share "
        "the better rank. A rank is no test of significance."
    )
    frame = frame.astype(dict.fromkeys(ranks, "Int64"))
    return Table(
        "Rank on each dataset",
        frame,
        [*header, "best printed"],
        rows,
        [note],
        keys=2,
        is_headline=True,
    )


def _printed(results: Results, setup: Setup) -> Frame:
    """The printed figures of the measures that the set-up reports."""
    rows = results.printed.dropna(subset=["algorithm", "printed"]).fillna({"source": "paper"})
    reported = [measure.name for measure in results.measures(setup)]
    rows = rows[(rows.dataset == setup.name) & rows.measure.isin(reported)]
    if len(twice := rows[rows.duplicated(["measure", "algorithm"])]):
        row = twice.iloc[0]
        raise InputError(
            f"printed.csv has {row.algorithm} twice for {row.measure} on {setup.name}. "
            "If two papers printed it, give each a name of its own."
        )
    return rows


def _measures(results: Results, setup: Setup) -> list[str]:
    """Those with printed figures, the headline first. Without any, the headline alone."""
    headline, printed = results.headline(setup), set(_printed(results, setup).measure)
    reported = [measure.name for measure in results.measures(setup) if measure.name in printed]
    return sorted(reported, key=lambda name: name != headline) or [headline]


def _contestants(results: Results, setup: Setup, options: AmongPrinted) -> list[str]:
    """Our algorithms, but for those whose parameters are the authors'. pop has none, and stays."""
    return [
        name
        for name in results.entered(setup)
        if name not in options.left_out
        and (name not in options.printed_names(setup) or not any(setup.entrants[name].grid))
    ]


def _mean(results: Results, setup: Setup, measure: str, algorithm: str) -> float:
    return float(results.scores(setup, measure)["mean"].get(algorithm, np.nan))


def _digits(printed: Frame) -> int:
    """The decimals that the paper prints: three at least, and four if it prints none."""
    values = printed.printed.to_numpy()
    return 3 if len(values) and np.array_equal(values.round(3), values) else 4


def _rank(value: float, others: pd.Series) -> tuple[int | None, int | None]:
    return (None, None) if np.isnan(value) else (1 + int((others > value).sum()), 1 + len(others))


def _largest(results: Results, gaps: pd.Series) -> str:
    if gaps.empty:
        return ""
    measure = str(gaps.abs().idxmax())
    return f"{names.short(gaps[measure], 4, '+')} ({results.measure_labels[measure]})"
