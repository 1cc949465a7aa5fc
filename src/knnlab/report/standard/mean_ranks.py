"""Mean ranks over several datasets, with Friedman's and Nemenyi's tests (Demšar, 2006)."""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # which loads its slow `stats` on first use
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knnlab.config.description import Setup, Study
from knnlab.evaluate.significance import friedman
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files, table_files
from knnlab.report.figures import panels
from knnlab.report.figures.style import BLUE, COLUMN, FOOT, GREY, INK, PAGE, RED
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Row, Table, best_in_bold
from knnlab.report.verdicts import LEVEL

TITLE = "Mean ranks over the datasets"
CAPTION = (
    "Rank 1 is the best. A bar joins algorithms whose mean ranks differ by less than Nemenyi's "
    f"critical difference at {LEVEL}: the datasets do not tell them apart."
)


class MeanRanks(NamedTuple):
    group: str
    ranks: pd.Series  # mean ranks by algorithm, the best first
    datasets: int
    friedman_p: float
    critical_difference: float


class Ranked(Exhibit):
    place = "Results", 3

    def files(self, study: Study) -> list[str]:
        has_ranks = len(study.labels) > 1 and len({setup.dataset for setup in study.run}) > 1
        return table_files("mean_ranks") + figure_files("mean_ranks") if has_ranks else []

    def show(self, results: Results) -> Shown:
        ranked = rankings(results)
        yield "mean_ranks", figure(results, ranked)
        yield "mean_ranks", table(results, ranked)


def critical_difference(datasets: int, algorithms: int) -> float:
    q = scipy.stats.studentized_range.ppf(1 - LEVEL, algorithms, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(algorithms * (algorithms + 1) / (6 * datasets)))


def _groups(results: Results) -> dict[str, list[Setup]]:
    groups = {"all": results.setups}
    for name in dict.fromkeys(setup.group for setup in results.setups):
        members = [setup for setup in results.setups if setup.group == name]
        if name and 1 < len(members) < len(results.setups):
            groups[name] = members
    return groups


def rankings(results: Results) -> list[MeanRanks]:
    found = []
    for group, setups in _groups(results).items():
        means = Frame({s.name: results.merits(s, results.headline(s)) for s in setups})
        # Rounding keeps the order of a sum from breaking a tie.
        ranks = means.reindex(list(results.labels)).dropna().round(9).rank(ascending=False).T
        if ranks.shape[1] > 1:
            tests = friedman(ranks.to_numpy()), critical_difference(*ranks.shape)
            found.append(
                MeanRanks(group, ranks.mean().sort_values(kind="stable"), len(setups), *tests)
            )
    return found


def table(results: Results, ranked: list[MeanRanks]) -> Table:
    data = Frame(
        [(r.group, name, rank, *r[2:]) for r in ranked for name, rank in r.ranks.items()],
        columns=["group", "algorithm", "mean_rank", *MeanRanks._fields[2:]],
    )
    order = list(data.algorithm.unique())
    columns = []
    for ranking in ranked:
        ranks = ranking.ranks.reindex(order)
        columns.append(best_in_bold(("" if np.isnan(r) else f"{r:.2f}" for r in ranks), -ranks))
    rows: list[Row] = [
        [results.labels[name], *cells] for name, *cells in zip(order, *columns, strict=True)
    ]
    if ranked:
        rows.append(["Friedman's p", *(names.p_value(r.friedman_p) for r in ranked)])
        rows.append(["critical difference", *(f"{r.critical_difference:.2f}" for r in ranked)])
    header = ["algorithm", *(f"{r.group} ({r.datasets})" for r in ranked)]
    return Table(TITLE, data, header, rows, _notes(results))


def _notes(results: Results) -> list[str]:
    measures = dict.fromkeys(results.measure_labels[results.headline(s)] for s in results.setups)
    notes = [
        f"Each dataset ranks the algorithms by its main measure ({', '.join(measures)}); 1 is the "
        "best. In brackets: the number of datasets. With few datasets the tests have little power."
    ]
    for group, setups in _groups(results).items():
        partly = [
            label
            for name, label in results.labels.items()
            if not all(name in results.ran(setup) for setup in setups)
        ]
        if partly:
            notes.append(
                f"Left out of '{group}', as they did not run on each: {names.listed(partly)}."
            )
    if len({setup.dataset for setup in results.setups}) < len(results.setups):
        notes.append("Some of these share their data, which the tests take to be independent.")
    return notes


def figure(results: Results, ranked: list[MeanRanks]) -> Figure:
    if not ranked:
        return panels.empty(TITLE, "No two algorithms ran on every dataset.")
    side = panels.inches(f"{label}  00.00" for label in results.labels.values()) + 0.1
    width = COLUMN if COLUMN - 2 * side >= 1 else PAGE  # the scale needs an inch
    heights = [0.06 * len(cliques(r)) + panels.LINE * ceil(len(r.ranks) / 2) + 0.2 for r in ranked]
    whole = panels.blank(width, sum(heights) + 0.6 * len(ranked) + FOOT, TITLE, CAPTION)
    top = 0.05
    for ranking, height in zip(ranked, heights, strict=True):
        text = (
            f"{ranking.group}: {ranking.datasets} datasets\nFriedman's p "
            f"{names.p_value(ranking.friedman_p)}, critical difference "
            f"{ranking.critical_difference:.2f}"
        )
        whole.text(0.01, 1 - top / whole.get_figheight(), text, va="top", size=panels.SMALL)
        axes = panels.place(whole, side, top + 0.5, max(width - 2 * side, 1), height)
        _diagram(axes, height, results, ranking)
        top += height + 0.6
    return whole


def cliques(ranking: MeanRanks) -> list[tuple[float, float]]:
    """The longest runs of ranks that lie within the critical difference."""
    ranks, found = ranking.ranks.to_numpy(), {}
    for at, start in enumerate(ranks):
        last = np.flatnonzero(ranks < start + ranking.critical_difference)[-1]
        if last > at and last not in found:
            found[last] = start, ranks[last]
    return list(found.values())


def _diagram(axes: Axes, height: float, results: Results, ranking: MeanRanks) -> None:
    """Heights are in inches below the scale."""
    count, bars = len(ranking.ranks), cliques(ranking)
    axes.set(xlim=(1, count), ylim=(height, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, ceil(count / 8)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    for at, ends in enumerate(bars):
        y = 0.09 + 0.06 * at
        axes.plot(ends, [y, y], color=BLUE, lw=2.5, solid_capstyle="round", clip_on=False, zorder=3)
    for at, (name, rank) in enumerate(ranking.ranks.items()):
        is_left, is_ours = at < count / 2, name == results.study.ours
        y = 0.2 + 0.06 * len(bars) + panels.LINE * (at if is_left else count - 1 - at)
        edge = 1 - 0.02 * (count - 1) if is_left else count + 0.02 * (count - 1)
        axes.plot(
            [rank, rank, edge], [0, y, y], color=RED if is_ours else GREY, lw=0.8, clip_on=False
        )
        label = results.labels[str(name)]
        axes.text(
            edge,
            y,
            f"{label}  {rank:.2f} " if is_left else f" {rank:.2f}  {label}",
            ha="right" if is_left else "left",
            va="center",
            size=panels.SMALL,
            color=RED if is_ours else INK,
        )
