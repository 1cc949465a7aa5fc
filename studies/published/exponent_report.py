"""The sweep of p_i as a table and a figure."""

from matplotlib.figure import Figure

from knnlab.report import names
from knnlab.report.figures.style import COLOURS
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Row, Table, best_in_bold

KUNN_P_I = -0.5
METHOD = (
    "KUNN at its chosen neighbourhood sizes, with only p_i changed. A higher p_i favours popular "
    "items. Measured on the first split's first validation split, so no test data is used."
)


def table(data: Frame, results: Results) -> Table:
    rows: list[Row] = []
    for (dataset, measure), block in data.groupby(["dataset", "measure"], sort=False):
        label, means = results.dataset_labels[dataset], block["mean"]
        scores = best_in_bold((names.short(mean, 4) for mean in means), means, 4)
        counts = [f"{count:,.1f}" for count in [*block.listed_count, block.target_count.iloc[0]]]
        rows += [[label, results.measure_labels[measure], *scores], [label, "mean c(i)", *counts]]
    exponents = [
        f"{p_i:g}".replace("-", "−") + (" (KUNN)" if p_i == KUNN_P_I else "")
        for p_i in data.p_i.unique()
    ]
    notes = [
        f"{METHOD} The best p_i is bold.",
        "Mean c(i) is the mean number of training preferences of the items in the top lists, and "
        f"in the last column of the targets. At most {max(data.users, default=0):,} users of a "
        "dataset are tested, drawn at random.",
    ]
    header = ["dataset", "p_i", *exponents, "targets"]
    return Table("KUNN with other exponents p_i", data, header, rows, notes, stub=2)


def figure(data: Frame, results: Results) -> Figure:
    datasets = data.groupby(["dataset", "measure"], sort=False)
    columns = max(len(datasets), 1)
    figure = Figure((max(1 + 1.9 * columns, 4.5), 4))
    panels = figure.subplots(2, columns, sharex=True, squeeze=False)
    for (above, below), ((dataset, measure), block) in zip(panels.T, datasets, strict=False):
        above.plot(block.p_i, block["mean"], color=COLOURS[4], marker="o", markersize=4)
        above.set(title=results.dataset_labels[dataset], ylabel=results.measure_labels[measure])
        above.set_ylim(0, 1.1 * block["mean"].max() or 1)
        lists = {"color": COLOURS[3], "marker": "s", "markersize": 4, "label": "top lists"}
        below.plot(block.p_i, block.listed_count, **lists)
        below.axhline(block.target_count.iloc[0], color=COLOURS[0], linestyle="--", label="targets")
        below.set(xlabel="p_i", ylabel="mean c(i)", ylim=(0, None))
        for axes in above, below:
            axes.axvline(KUNN_P_I, color="black", linewidth=0.7, linestyle=":")
            axes.grid(axis="y")
    figure.legend(*panels[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.suptitle("Accuracy and popularity against p_i (dotted: KUNN)")
    figure.set_label(METHOD)
    return figure
