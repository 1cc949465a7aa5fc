"""Learning curves: what `context.validate` returned during the fits of each chosen trial."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knnlab.config.description import Study
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files
from knnlab.report.figures import panels, style
from knnlab.report.results import Frame, Results

NAME, TITLE = "learning_curves", "Learning curves"
CAPTION = (
    "The score on validation data each time that a model asked for it, which is usually once an "
    "epoch. The chosen trial has a line for each inner split of each split, with a marker at its "
    "best. The other trials are shown on the first of those. No test data is used."
)
OTHERS: dict[str, Any] = {"color": "#BBBBBB", "lw": 0.6, "zorder": 1}


class LearningCurves(Exhibit):
    place = "Tuning", 3

    def files(self, study: Study) -> list[str]:
        return [f"{NAME}.csv", *figure_files(NAME)] if study.may_validate else []

    def show(self, results: Results) -> Shown:
        rows = [
            (fit.dataset, fit.algorithm, fit.measure, fit.split, fit.inner, call, score)
            for fit in results.curves.itertuples()
            if fit.is_chosen
            for call, score in enumerate(fit.scores, 1)
        ]
        columns = ["dataset", "algorithm", "measure", "split", "inner", "call", "score"]
        yield NAME, Frame(rows, columns=columns)
        yield NAME, figure(results, results.curves)


def figure(results: Results, curves: Frame) -> Figure:
    if curves.empty:
        return panels.empty(TITLE, "No model was scored on validation data during its fit.")
    looks = style.lines(results.labels, results.ours)
    blocks = curves.groupby(["dataset", "algorithm"], sort=False)
    titles = [f"{results.labels[name]} on {results.dataset_labels[on]}" for (on, name), _ in blocks]
    key = [] if curves.is_chosen.all() else [("trials that were not chosen", OTHERS)]
    whole, placed = panels.panels(titles, TITLE, CAPTION, key)
    for axes, ((_, name), block) in zip(placed, blocks, strict=True):
        for fit in block.itertuples():
            calls = range(1, len(fit.scores) + 1)
            if fit.is_chosen:
                best = fit.scores.index(max(fit.scores))
                look: dict[str, Any] = looks[name] | {"lw": 1, "markevery": [best]}
                axes.plot(calls, fit.scores, **look)
            elif fit.split == fit.inner == 1:
                axes.plot(calls, fit.scores, **OTHERS)
        axes.set(xlabel="validations", ylabel=results.measure_labels[block.measure.iloc[0]])
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return whole
