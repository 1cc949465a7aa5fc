"""Results by users' activity and by items' popularity."""

from matplotlib.figure import Figure

from knnlab.config.description import Study
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files
from knnlab.report.figures import panels, style
from knnlab.report.results import Frame, Results

AXES = {
    "activity": "users, by training preferences",
    "popularity": "targets, by their item's preferences",
}
TITLE = "Results by users' activity and by items' popularity"
CAPTION = (
    "Users are put in up to four groups by their number of training preferences, and targets by "
    "their item's. Each group is labelled with the fewest and the most that it has in any split. "
    "Values are means over the runs, and bars are the 95% interval of a single run."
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
        how = {"size": "mean", "value": "mean", "fewest": "min", "most": "max", "error": "mean"}
        data = rows.agg(how).rename(columns={"value": "mean"}).reset_index()
        margin = 1.96 * data.pop("error")
        data = data.assign(low=data["mean"] - margin, high=data["mean"] + margin)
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
    whole, placed = panels.panels(titles, TITLE, CAPTION, key)
    for axes, ((_, by), block) in zip(placed, blocks, strict=True):
        lines = block.sort_values("group").groupby("algorithm", sort=False)
        for at, (name, line) in enumerate(lines):
            x = line.group + 0.4 * ((at + 0.5) / len(lines) - 0.5)  # side by side
            axes.vlines(x, line.low, line.high, looks[name]["color"], lw=0.7, alpha=0.7)
            axes.plot(x, line["mean"], **looks[name])
        bounds = block.groupby("group").agg({"fewest": "min", "most": "max"})
        labels = [
            f"{low:.0f}–{high:.0f}" if low <= high else f"no. {group}"  # older records have none
            for group, low, high in bounds.itertuples()
        ]
        axes.set_xticks(bounds.index, labels)
        axes.set(xlabel=AXES[by], ylabel=results.label_of(block.measure.iloc[0]))
    return whole
