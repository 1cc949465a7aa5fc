"""Exhibit: the paper's three tables, ours beside the printed ones, and KUNN's grid."""

import numpy as np
import pandas as pd

from knnlab.config.description import Study
from knnlab.extend import Exhibit, figure_files, table_files
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Cell, Table, best_in_bold

from . import figures
from .family_table import family_table

COUNTS = {"users": "users", "test_users": "test users", "items": "items"}
PER_USER = {"preferences": "preferences c(u)", "hits": "hits", "dislikes": "dislikes"}
QUANTITIES = [*COUNTS, *(f"{name}_{part}" for name in PER_USER for part in ("mean", "std"))]
COUNT_TOLERANCE = 0.1  # the paper prints one decimal, and seems to take 1 from every c(u) on Yahoo!


class PaperTables(Exhibit):
    def files(self, study: Study) -> list[str]:
        grids = [f"grid_{setup.name}" for setup in study.run if "kunn" in setup.entrants]
        return table_files("table1", "table2", "table3") + figure_files(*grids)

    def show(self, results: Results) -> Shown:
        yield "table3", table3(results)
        yield "table1", family_table()
        yield "table2", table2(results)
        trials = results.grid[results.grid.algorithm == "kunn"]
        for setup in [setup for setup in results.setups if "kunn" in setup.entrants]:
            searched = results.selectors(setup)
            reported = [measure for measure in searched if measure.name in results.tested(setup)]
            measures = {measure.name: measure.label for measure in reported or searched}
            scores = trials[trials.dataset == setup.name]
            yield f"grid_{setup.name}", figures.grid(scores, measures, setup.label)


def table2(results: Results) -> Table:
    paper = results.printed[results.printed.algorithm.isna()]
    paper = paper.pivot(index="dataset", columns="measure", values="printed")
    ours, paper = (
        frame.reindex(index=list(results.dataset_labels), columns=QUANTITIES).astype(float)
        for frame in (results.counts[results.counts.split == 1].set_index("dataset"), paper)
    )
    notes, rows = [], []
    for setup in results.study.setups:
        dataset, label = setup.name, setup.label
        off = (ours.loc[dataset] - paper.loc[dataset]).abs() > COUNT_TOLERANCE
        if setup.not_run:
            notes.append(f"not run: {setup.not_run}")
        elif off.any():
            notes.append(f"warning: differs from the paper in {', '.join(off.index[off])}")
            print(f"{dataset}: {notes[-1]}")
        else:
            notes.append("")
        rows.append([label, "ours", *_counts(ours.loc[dataset]), notes[-1]])
        if not np.isnan(paper.users[dataset]):
            rows.append([label, "paper", *_counts(paper.loc[dataset])])
    data = (
        ours.join(paper.add_prefix("paper_"))
        .assign(note=notes)
        .rename_axis("dataset")
        .reset_index()
    )
    whole = [prefix + name for prefix in ("", "paper_") for name in COUNTS]
    header = ["dataset", "", *COUNTS.values(), *PER_USER.values(), "note"]
    note = (
        "Per user: mean ± standard deviation over users with at least one. c(u) is of the "
        "training set."
    )
    title = "Table 2. The datasets after binarising"
    return Table(
        title, data.astype(dict.fromkeys(whole, "Int64")), header, rows, [note], prose=1, stub=2
    )


def _counts(row: pd.Series) -> list[str]:
    def per_user(mean: float, std: float) -> str:
        digits = 1 if mean >= 10 else 2
        return "" if np.isnan(mean) else f"{mean:.{digits}f} ± {std:.{digits}f}"

    whole = ["" if np.isnan(row[name]) else f"{row[name]:.0f}" for name in COUNTS]
    return whole + [per_user(row[f"{name}_mean"], row[f"{name}_std"]) for name in PER_USER]


def table3(results: Results) -> Table:
    keys = ["dataset", "measure", "algorithm"]
    paper = results.printed.dropna(subset="algorithm").drop(columns="source")
    paper = paper.rename(columns={"printed": "paper_mean", "std": "paper_std"})
    index = []
    for setup in results.study.setups:
        figures = paper if setup.not_run else results.means
        for measure in figures.measure[figures.dataset == setup.name].unique():
            index += [(setup.name, measure, algorithm) for algorithm in results.labels]
    data = Frame(index, columns=keys).merge(results.means, how="left").merge(paper, how="left")
    reasons = {setup.name: setup.not_run for setup in results.study.setups}
    rows: list[list[str | Cell]] = []
    for (dataset, measure), block in data.groupby(keys[:2], sort=False):
        label = results.measure_labels.get(measure, measure.upper())
        start = [results.dataset_labels[dataset], label]
        if reasons[dataset]:
            rows.append([*start, f"not run: {reasons[dataset]}"])
        for source, prefix in ("ours", ""), ("paper", "paper_"):
            mean, std = block[f"{prefix}mean"], block[f"{prefix}std"]
            if mean.notna().any():
                rows.append([*start, source, *best_in_bold(map(names.spread, mean, std), mean)])
    header = ["dataset", "measure", "", *results.labels.values()]
    note = (
        "Mean ± sample standard deviation over the runs; the random-selected set-up has "
        "one split. Parameters are chosen on inner splits, per measure. The best of a row is "
        "bold."
    )
    title = "Table 3. Accuracy, ours beside the paper's"
    return Table(title, data.drop(columns="paper_std"), header, rows, [note], keys=2, stub=3)
