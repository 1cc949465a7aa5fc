"""The search's trials: how the best score grew, and how much each parameter matters."""

import json

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from knnlab.config.description import Setup, Study
from knnlab.evaluate import grids
from knnlab.evaluate.measures import sign_of
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files, table_files
from knnlab.report.figures import panels, style
from knnlab.report.results import RUN, Frame, Results
from knnlab.report.standard import tuning

KEYS = ["dataset", "algorithm", "measure"]
NOTHING = "No algorithm had anything to choose."
FEW = 8  # values of a parameter that are shown one by one


class Searches(Exhibit):
    place = "Tuning", 1

    def files(self, study: Study) -> list[str]:
        if not any(map(_may_search, study.run)):
            return []
        names = "search_progress", "parameter_effects"
        return [
            *table_files("budget", "spaces"),
            *(f"{name}.csv" for name in names),
            *figure_files(*names),
        ]

    def show(self, results: Results) -> Shown:
        trials = scored(results)
        yield "budget", tuning.budget(results)
        yield "spaces", tuning.spaces(results)
        yield "search_progress", (best := progress(trials))
        yield "search_progress", progress_figure(results, best)
        yield "parameter_effects", (held := effects(trials.dropna(subset="score")))
        yield "parameter_effects", effects_figure(results, held)


def _may_search(setup: Setup) -> bool:
    sizes = (grids.size(entrant.grid) for entrant in setup.entrants.values())
    return setup.search["kind"] != "grid" or any(size > 1 for size in sizes)


def scored(results: Results) -> Frame:
    """Each trial's mean over the inner splits, on its set-up's first `select_by`."""
    keys, parts = [*RUN, "trial", "parameters"], []
    for setup in results.setups:
        rows = results.grid[results.grid.dataset == setup.name]
        measure = results.selectors(setup)[0]
        if len(rows):
            means = rows.groupby(keys, sort=False)[measure.name].mean()
            parts.append(means.reset_index(name="score").assign(measure=measure.name))
    if not parts:
        return Frame(columns=[*keys, "score", "measure"]).astype({"score": float})
    return pd.concat(parts, ignore_index=True)


def progress(trials: Frame) -> Frame:
    """The best inner score after so many trials, averaged over the splits."""
    splits = _turned(trials, "score").sort_values("trial", kind="stable").groupby(RUN)
    running = trials.assign(trial=splits.cumcount() + 1, best=splits.score.cummax())
    in_order = running.sort_values("trial", kind="stable")
    running["best"] = in_order.groupby(RUN).best.ffill()  # over failures
    return _turned(running.groupby([*KEYS, "trial"], sort=False).best.mean().reset_index(), "best")


def _turned(rows: Frame, column: str) -> Frame:
    """So that higher is better, or back again."""
    return rows.assign(**{column: rows[column] * rows.measure.map(sign_of).astype(float)})


def effects(trials: Frame) -> Frame:
    """The best inner score with a parameter held at a value, and its share of the split's best."""
    held = [
        (point, name, tuning.text(value))
        for point in trials.parameters.unique()
        for name, value in json.loads(point).items()
    ]
    values = Frame(held, columns=["parameters", "parameter", "value"])
    trials = _turned(trials, "score")
    top = trials.groupby(RUN).score.transform("max")
    rows = trials.assign(share=1 - (top - trials.score) / top.abs()).merge(values)
    keys = [*KEYS, "parameter", "value"]
    splits = rows.groupby([*keys, "split"], sort=False).agg(
        best=("score", "max"), share=("share", "max"), trials=("score", "size")
    )
    data = splits.groupby(keys, sort=False).agg({"best": "mean", "share": "mean", "trials": "sum"})
    data = _turned(data.reset_index(), "best")
    curves = data.groupby(keys[:-1], sort=False)
    order = {value: at for at, value in enumerate(sorted(data.value.unique(), key=panels.order))}
    data = data.assign(curve=curves.ngroup(), place=data.value.map(order))
    varied = data[curves.value.transform("size") > 1]
    return varied.sort_values(["curve", "place"]).drop(columns=["curve", "place"])


def progress_figure(results: Results, data: Frame) -> Figure:
    title = "The best score against trials"
    if data.empty:
        return panels.empty(title, NOTHING)
    looks = style.lines(results.labels, results.ours)
    key = [
        (label, looks[name]) for name, label in results.labels.items() if name in {*data.algorithm}
    ]
    caption = (
        "The best score so far on the inner splits, averaged over the outer splits. A line that "
        "still climbs at its end asks for more trials. A grid is tried from its smallest values up."
    )
    blocks = data.groupby("dataset", sort=False)
    titles = [results.dataset_labels[name] for name, _ in blocks]
    figure, placed = panels.panels(titles, title, caption, key)
    for axes, (_, block) in zip(placed, blocks, strict=True):
        for name, line in block.groupby("algorithm", sort=False):
            axes.plot(line.trial, line.best, drawstyle="steps-post", markevery=[-1], **looks[name])
        axes.set(xlabel="trials", ylabel=results.measure_labels[block.measure.iloc[0]])
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def effects_figure(results: Results, data: Frame) -> Figure:
    title = "Sensitivity to each parameter"
    if data.empty:
        return panels.empty(title, NOTHING)
    looks = style.lines(data.dataset.unique())
    for setup in results.setups:
        if setup.search["kind"] != "grid" and setup.name in looks:
            looks[setup.name] |= {"ls": "none", "ms": 2.5, "alpha": 0.7}
    key = [(results.dataset_labels[name], looks[name]) for name in data.dataset.unique()]
    caption = (
        "The best inner score with one parameter held at a value, as a share of the best score of "
        "all. A flat line means that the parameter matters little. Dots without a line are the "
        "trials of a random or guided search, in which the other parameters vary too."
    )
    order = list(results.labels)
    blocks = sorted(
        data.groupby(["algorithm", "parameter"], sort=False), key=lambda x: order.index(x[0][0])
    )
    titles = [f"{results.labels[algorithm]}: {name}" for (algorithm, name), _ in blocks]
    figure, placed = panels.panels(titles, title, caption, key, 2, 0.65)
    for axes, (_, block) in zip(placed, blocks, strict=True):
        position = panels.positions(axes, block.value, block.value.nunique() > FEW)
        for name, line in block.groupby("dataset", sort=False):
            axes.plot(line.value.map(position), line.share, **looks[name])
        panels.fit_ticks(axes)
        lowest = min(0.9, *block.share.dropna())
        axes.set_ylim(lowest - 0.08 * (1 - lowest), 1 + 0.08 * (1 - lowest))
        axes.set_yticks([np.ceil(round(lowest * 20, 6)) / 20, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure
