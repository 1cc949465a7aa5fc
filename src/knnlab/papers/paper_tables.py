"""Tables 2 and 3 of the KUNN paper, ours beside the printed ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from knnlab.report import names, records
from knnlab.report.records import Frame, Labels
from knnlab.report.table import Cell, Table, best_in_bold

COUNTS = {"users": "users", "test_users": "test users", "items": "items"}
PER_USER = {"preferences": "preferences c(u)", "hits": "hits", "dislikes": "dislikes"}
QUANTITIES = [*COUNTS, *(f"{name}_{part}" for name in PER_USER for part in ("mean", "std"))]
COUNT_TOLERANCE = 0.1  # the paper prints one decimal, and seems to take 1 from every c(u) on Yahoo!


def printed() -> Frame:
    """The paper's numbers. They are shown, and never computed with."""
    return records.read_csv(Path(__file__).with_name("paper.csv"))


def table2(counts: Frame, labels: Labels) -> Table:
    paper = printed()
    paper = paper[paper.algorithm.isna()].pivot(index="dataset", columns="quantity", values="value")
    ours, paper = (
        frame.reindex(index=list(labels.datasets), columns=QUANTITIES).astype(float)
        for frame in (counts.set_index("dataset"), paper)
    )
    notes, rows = [], []
    for dataset, label in labels.datasets.items():
        off = (ours.loc[dataset] - paper.loc[dataset]).abs() > COUNT_TOLERANCE
        warning = f"warning: differs from the paper in {', '.join(off.index[off])}" * bool(
            off.any()
        )
        notes.append(names.UNLICENSED if np.isnan(ours.users[dataset]) else warning)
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
    return Table(title, data.astype(dict.fromkeys(whole, "Int64")), header, rows, [note], prose=1)


def _counts(row: pd.Series) -> list[str]:
    def per_user(mean: float, std: float) -> str:
        digits = 1 if mean >= 10 else 2
        return "" if np.isnan(mean) else f"{mean:.{digits}f} ± {std:.{digits}f}"

    whole = ["" if np.isnan(row[name]) else f"{row[name]:.0f}" for name in COUNTS]
    return whole + [per_user(row[f"{name}_mean"], row[f"{name}_std"]) for name in PER_USER]


def table3(users: Frame, labels: Labels) -> Table:
    keys = ["dataset", "measure", "algorithm"]
    ours = records.over_splits(users)
    paper = printed().dropna(subset="algorithm").rename(columns={"quantity": "measure"})
    paper = paper.rename(columns={"value": "paper_mean", "std": "paper_std"})
    index = [
        (dataset, measure, algorithm)
        for dataset in labels.datasets
        for source in [ours if dataset in set(ours.dataset) else paper]
        for measure in source.measure[source.dataset == dataset].unique()
        for algorithm in labels.algorithms
    ]
    data = Frame(index, columns=keys).merge(ours, how="left").merge(paper, how="left")
    rows: list[list[str | Cell]] = []
    for (dataset, measure), block in data.groupby(keys[:2], sort=False):
        start = [labels.datasets[dataset], names.measure(measure)]
        if block["mean"].isna().all():
            rows.append([*start, names.UNLICENSED])
        for source, prefix in ("ours", ""), ("paper", "paper_"):
            mean, std = block[f"{prefix}mean"], block[f"{prefix}std"]
            if mean.notna().any():
                rows.append([*start, source, *best_in_bold(map(names.spread, mean, std), mean)])
    header = ["dataset", "measure", "", *labels.algorithms.values()]
    note = (
        "Mean ± sample standard deviation over the outer splits; the random-selected set-up has "
        "one split. Parameters are chosen on inner splits, per measure. The best of a row is "
        "bold."
    )
    title = "Table 3. Accuracy, ours beside the paper's"
    return Table(title, data.drop(columns="paper_std"), header, rows, [note], keys=2)


def pop_protocols(rows: Frame, labels: Labels) -> Table:
    keys = ["dataset", "measure", "known_items"]
    long = rows.reindex(columns=rows.columns.union(["known_items"], sort=False))
    long = long.melt(["dataset", "known_items"], var_name="measure").astype(
        {"dataset": str, "measure": str}
    )
    long = long[~long.measure.str.startswith("ndcg")]
    data = long.groupby(keys, sort=False).value.mean().rename("mean").reset_index()
    paper = printed().query("algorithm == 'pop'").set_index(["dataset", "quantity"]).value
    shown = [
        [
            label,
            names.measure(measure),
            *map(names.short, block["mean"]),
            names.short(paper.get((dataset, measure), np.nan)),
        ]
        for dataset, label in labels.datasets.items()
        for measure, block in data[data.dataset == dataset].groupby("measure", sort=False)
    ]
    header = ["dataset", "measure", "known items excluded", "known items ranked", "paper"]
    note = (
        "The paper's protocol excludes a user's known items from the ranking, and so does Table 3."
    )
    return Table("pop, with and without the user's known items", data, header, shown, [note])
