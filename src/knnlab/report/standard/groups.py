"""Results by users' activity and by items' popularity."""

from matplotlib.figure import Figure

from knnlab.config.description import Study
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files
from knnlab.report.figures import panels, style
from knnlab.report.results import Frame, Results

AXES = {"activity": "users, by training preferences", "popularity": "targets, by item's popularity"}
TITLE = "Results by users' activity and by items' popularity"
CAPTION = (
    "Users are put in up to four groups by their number of training preferences, and targets by "
    "their item's. Values are means over the splits."
)


class Groups(Exhibit):
    place = "Analysis", 2

    def files(self, study: Study) -> list[str]:
        has_users = study.run and study.task == "recommend"
        return ["groups.csv", *figure_files("groups")] if has_users else []

    def show(self, results: Results) -> Shown:
        rows = results.groups.groupby(
            ["dataset", "algorithm", "by", "group", "measure"], sort=False
        )
        data = rows.agg(size=("size", "mean"), mean=("value", "mean")).reset_index()
        yield "groups", data
        yield "groups", figure(results, data)


def figure(results: Results, data: Frame) -> Figure:
    if data.empty:
        return panels.empty(TITLE, "No algorithm ran.")
    looks = style.lines(results.labels, results.ours)
    key = [
        (label, looks[name]) for name, label in results.labels.items() if name in {*data.algorithm}
    ]
    blocks = data.groupby(["dataset", "by"], sort=False)
    titles = [results.dataset_labels[dataset] for (dataset, _), _ in blocks]
    columns = 2 if len(blocks) <= 6 else 4
    whole, placed = panels.panels(titles, TITLE, CAPTION, key, columns)
    for axes, ((_, by), block) in zip(placed, blocks, strict=True):
        for name, line in block.sort_values("group").groupby("algorithm", sort=False):
            axes.plot(line.group, line["mean"], **looks[name])
        numbers = sorted(block.group.unique())
        ends = {numbers[0]: "least", numbers[-1]: "most"} if len(numbers) > 1 else {}
        axes.set_xticks(numbers, [ends.get(number, "") for number in numbers])
        axes.set(xlabel=AXES[by], ylabel=results.label_of(block.measure.iloc[0]))
    return whole
