"""Results by users' activity and by items' popularity."""

import pandas as pd
from matplotlib.figure import Figure

from knnlab.config.description import Study
from knnlab.evaluate.measures import sign_of
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files, table_files
from knnlab.report.figures import panels, style
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Heading, Row, Table, best_in_bold

AXES = {
    "activity": "users, by training preferences",
    "popularity": "targets, by their item's preferences",
}
TITLE = "Results by users' activity and by items' popularity"
GROUPING = (
    "Users are put in up to four groups by their number of training preferences, and targets by "
    "their item's. Each group is labelled with the fewest and the most that it has in any split."
)
CAPTION = f"{GROUPING} Values are means over the runs, and bars are a single run's 95% interval."
NOTE = f"{GROUPING} Values are means over the runs. Bold: the best in its group."
DIGITS = 4
MOST_LINES = 12  # in a panel
OF_MANY = f"A panel shows at most {MOST_LINES} algorithms, in the study's order. The table has all."


class Groups(Exhibit):
    place = "Analysis", 2

    def files(self, study: Study) -> list[str]:
        has_users = study.run and study.task == "recommend"
        return [*table_files("groups"), *figure_files("groups")] if has_users else []

    def show(self, results: Results) -> Shown:
        rows = results.groups.groupby(
            ["dataset", "algorithm", "by", "group", "measure"], sort=False
        )
        how = {"size": "mean", "value": "mean", "fewest": "min", "most": "max", "error": "mean"}
        data = rows.agg(how).rename(columns={"value": "mean"}).reset_index()
        margin = 1.96 * data.pop("error")
        data = data.assign(low=data["mean"] - margin, high=data["mean"] + margin)
        yield "groups", table(results, data)
        yield "groups", figure(results, data)


def table(results: Results, data: Frame) -> Table:
    """A block for each set-up and way of grouping, with a column for each group."""
    rows: list[Row] = []
    for (dataset, by), block in data.groupby(["dataset", "by"], sort=False):
        measure = block.measure.iloc[0]
        corner = f"{results.dataset_labels[dataset]}: {results.label_of(measure)} of {AXES[by]}"
        rows.append(Heading([corner, *_bounds(block).values()]))
        means = block.pivot(index="algorithm", columns="group", values="mean")
        means = means.loc[[name for name in results.labels if name in means.index]]
        columns = []
        for _, values in means.items():
            texts = [names.short(value, DIGITS) for value in values]
            columns.append(best_in_bold(texts, values * sign_of(measure), DIGITS))
        for name, *cells in zip(means.index, *columns, strict=True):
            rows.append([results.labels[name], *cells])
    return Table(TITLE, data, rows[0] if rows else ["algorithm"], rows[1:], [NOTE])


def _bounds(block: Frame) -> dict[int, str]:
    """Each group's label."""
    bounds = block.groupby("group").agg({"fewest": "min", "most": "max"})
    labels = {}
    for group, low, high in bounds.itertuples():
        text = f"{low:.0f}" if low == high else f"{low:.0f}–{high:.0f}"
        labels[group] = text if low <= high else f"no. {group}"  # older records have none
    return labels


def _is_drawn(results: Results, data: Frame) -> pd.Series:
    """Marks the rows of each set-up's first algorithms, of which ours is always one."""
    places = {name: at for at, name in enumerate(results.labels)} | {results.ours: -1}
    return data.algorithm.map(places).groupby(data.dataset).rank("dense") <= MOST_LINES


def figure(results: Results, data: Frame) -> Figure:
    if data.empty:
        return panels.empty(TITLE, "No algorithm ran.")
    is_drawn = _is_drawn(results, data)
    data, caption = data[is_drawn], CAPTION if is_drawn.all() else f"{CAPTION} {OF_MANY}"
    looks = style.lines(results.labels, results.ours)
    key = [
        (label, looks[name]) for name, label in results.labels.items() if name in {*data.algorithm}
    ]
    blocks = data.groupby(["dataset", "by"], sort=False)
    titles = [results.dataset_labels[dataset] for (dataset, _), _ in blocks]
    whole, placed = panels.panels(titles, TITLE, caption, key)
    for axes, ((_, by), block) in zip(placed, blocks, strict=True):
        lines = block.sort_values("group").groupby("algorithm", sort=False)
        for at, (name, line) in enumerate(lines):
            x = line.group + 0.5 * ((at + 0.5) / len(lines) - 0.5)  # side by side
            axes.vlines(x, line.low, line.high, looks[name]["color"], lw=0.7, alpha=0.7)
            axes.plot(x, line["mean"], **looks[name])
        bounds = _bounds(block)
        axes.set_xticks(list(bounds), list(bounds.values()))
        axes.set(xlabel=AXES[by], ylabel=results.label_of(block.measure.iloc[0]))
    return whole
