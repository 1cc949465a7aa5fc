"""Accuracy against the cost of a fit."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from knnlab.config.description import Setup, Study
from knnlab.evaluate.measures import sign_of
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files, table_files
from knnlab.report.figures import panels
from knnlab.report.figures.labelling import label_points
from knnlab.report.figures.style import BLUE, COLUMN, FOOT, GREY, INK, PAGE, RED
from knnlab.report.results import RUN, Frame, Results
from knnlab.report.tables.table import Table

INSTANT = 1e-3  # seconds: where faster fits are drawn
MOST_IN_A_COLUMN = 14  # points; the names of more need the width of a page
CAPTION = (
    "Up and to the left is better. The pale line joins the algorithms that no faster one beats. "
    "Bars are one standard deviation over the splits and seeds. "
    "Fits under a millisecond are drawn at one."
)


class Cost(Exhibit):
    place = "Analysis", 1

    def files(self, study: Study) -> list[str]:
        costs = ["cost_times.csv", *figure_files(*(f"cost_{setup.name}" for setup in study.run))]
        return table_files("training_times") + (costs if study.run else [])

    def show(self, results: Results) -> Shown:
        times = training_times(results)
        if results.setups:
            costs = frame(results, times.data)
            yield "cost_times", costs
            for setup in results.setups:
                yield f"cost_{setup.name}", figure(results, setup, costs)
        yield "training_times", times


def training_times(results: Results) -> Table:
    data = results.lists.groupby(RUN[:2], sort=False).fit_seconds.median().reset_index()
    seconds = {(dataset, name): f"{value:.3f}" for dataset, name, value in data.to_numpy()}
    datasets = list(data.dataset.unique())
    rows = [
        [label, *(seconds.get((dataset, name), "") for dataset in datasets)]
        for name, label in results.labels.items()
        if name in set(data.algorithm)
    ]
    header = ["algorithm", *(results.dataset_labels[name] for name in datasets)]
    note = (
        "The median over the splits, at the chosen parameters, without the time for scoring. "
        "A model's own processes count. Times differ from run to run."
    )
    return Table("CPU seconds for one fit", data, header, rows, [note])


def frame(results: Results, times: Frame) -> Frame:
    seconds = times.set_index(RUN[:2]).fit_seconds
    rows = []
    for setup in results.setups:
        measure = results.headline(setup)
        for name, mean, std in results.scores(setup, measure).itertuples():
            key = setup.name, name
            rows.append((*key, measure, mean, std, seconds[key], results.models[key].explains))
    return Frame(rows, columns=[*RUN[:2], "measure", "mean", "std", "fit_seconds", "explains"])


def figure(results: Results, setup: Setup, costs: Frame) -> Figure:
    title = f"{results.dataset_labels[setup.name]}: accuracy against fitting time"
    rows = costs[costs.dataset == setup.name].dropna(subset="mean")
    if rows.empty:
        return panels.empty(title, "No algorithm ran.")
    height = 1.2 + 0.12 * max(len(rows), 8)
    width = COLUMN if len(rows) <= MOST_IN_A_COLUMN else PAGE
    whole = panels.blank(width, height + 0.65 + FOOT, title, CAPTION)
    axes = panels.place(whole, panels.LEFT, 0.25, width - panels.LEFT - 0.08, height)
    x, y = rows.fit_seconds.clip(lower=INSTANT).to_numpy(float), rows["mean"].to_numpy(float)
    std, explains = rows["std"].fillna(0).to_numpy(float), rows.explains.to_numpy(bool)
    is_ours = (rows.algorithm == results.study.ours).to_numpy()
    colours = np.where(is_ours, RED, np.where(explains, BLUE, GREY)).tolist()

    sign = sign_of(rows.measure.iloc[0])
    order = np.lexsort((-sign * y, x))
    front = order[sign * y[order] >= np.maximum.accumulate(sign * y[order])]
    axes.plot(x[front], y[front], color="#E3EDF4", lw=5, solid_capstyle="round", zorder=1)
    axes.vlines(x, y - std, y + std, colours, lw=0.8, alpha=0.6)
    faces = np.where(explains, colours, "white")
    axes.scatter(x, y, np.where(is_ours, 40, 24), faces, edgecolors=colours, lw=1.3, zorder=3)

    pad = 0.09 * ((y + std).max() - (y - std).min()) or 0.01
    margin = max(1.5, (x.max() / x.min()) ** 0.1)
    axes.set(xscale="log", xlim=(x.min() / margin, x.max() * margin**1.5))
    axes.set_ylim(((y - std).min() - pad, (y + std).max() + pad)[::sign])
    axes.set_xlabel("CPU seconds for one fit")
    axes.set_ylabel(results.measure_labels[rows.measure.iloc[0]])
    steps = (1,) if x.max() > 30 * x.min() else (1, 2, 5)
    axes.xaxis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter(panels.PLAIN)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=panels.ROUND))
    axes.grid(color="#F0F0F0")
    inks = [RED if ours else INK for ours in is_ours]
    label_points(axes, np.c_[x, y], [results.labels[name] for name in rows.algorithm], inks)
    if explains.any():
        dots = [(BLUE, BLUE), ("white", GREY)]
        axes.legend(
            [Line2D([], [], ls="", marker="o", mfc=face, mec=edge, mew=1.3) for face, edge in dots],
            ["explains its recommendations", "does not"],
            loc="lower left",
            bbox_to_anchor=(-0.02, 0.99),
            ncols=2,
            columnspacing=0.6,
            handletextpad=0.1,
        )
    return whole
