"""Every algorithm on every measure, and what a fit costs."""

import pandas as pd

from knnlab.report import names, records
from knnlab.report.records import RUN, Frame, Labels
from knnlab.report.table import Cell, Table, best_in_bold


def all_measures(users: Frame, lists: Frame, labels: Labels) -> Table:
    parts = [records.over_splits(users)]
    if len(lists):
        parts += [
            records.over_splits(lists.drop(columns="fit_seconds").melt(RUN, var_name="measure"))
        ]
    data = pd.concat(parts, ignore_index=True)
    measures, rows = list(data.measure.unique()), []
    for dataset, block in data.groupby("dataset", sort=False):
        columns = []
        for measure in measures:
            values = (
                block[block.measure == measure]
                .set_index("algorithm")
                .reindex(list(labels.algorithms))
            )
            texts = map(names.spread, values["mean"], values["std"])
            has_best = not measure.startswith("popularity")
            columns.append(
                best_in_bold(texts, values["mean"]) if has_best else list(map(Cell, texts))
            )
        for label, *cells in zip(labels.algorithms.values(), *columns, strict=True):
            rows.append([labels.datasets[dataset], label, *cells])
    note = (
        "Mean ± sample standard deviation over the outer splits, under the protocol of Table 3. "
        "Coverage is the share of items in anyone's top N, and popularity the mean share of "
        "users who prefer a listed item; both are at the parameters chosen for HR."
    )
    header = ["dataset", "algorithm", *map(names.measure, measures)]
    return Table("Every algorithm on every measure", data, header, rows, [note])


def training_times(lists: Frame, labels: Labels) -> Table:
    times = lists.reindex(columns=[*RUN, "fit_seconds"])
    data = times.groupby(RUN[:2], sort=False).fit_seconds.median().reset_index()
    rows = [
        [labels.datasets[dataset], labels.algorithms[algorithm], f"{seconds:.3f}"]
        for dataset, algorithm, seconds in data.itertuples(index=False)
    ]
    note = (
        "The median over the splits, at the parameters chosen for HR. Times differ from run to run."
    )
    return Table("CPU seconds for one fit", data, ["dataset", "algorithm", "seconds"], rows, [note])
