"""Ours minus each rival, with intervals: the picture on a report's first screen."""

from math import ceil
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knnlab.config.description import Study
from knnlab.report.exhibits.base import Exhibit, Shown, figure_files
from knnlab.report.figures import panels
from knnlab.report.figures.style import BLUE, COLUMN, FOOT, GREY, INK, PAGE, RED, TALLEST
from knnlab.report.results import Comparison, Frame, Results
from knnlab.report.standard.comparisons import against_ours

TONES = {"ahead": BLUE, "behind": RED, "level": GREY}
CAPTION = (
    "Mean difference with its 95% interval, which is not corrected for multiple tests. Blue: "
    "significantly ahead. Orange: significantly behind. Grey: within noise, or one run of a "
    "seeded model."
)


class Panel(NamedTuple):
    dataset: str
    measure: str
    tests: list[Comparison]

    @property
    def limits(self) -> tuple[float, float]:
        ends = [0, *(end for test in self.tests for end in (test.difference, test.low, test.high))]
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        margin = 0.06 * (high - low) or 0.01
        return low - margin, high + margin


class Leads(Exhibit):
    place = "", 0  # the page draws its own, which fits any screen

    def files(self, study: Study) -> list[str]:
        return ["leads.csv", *figure_files("leads")] if study.run and len(study.labels) > 1 else []

    def show(self, results: Results) -> Shown:
        shown = by_panel(results)
        tests = [test for panel in shown for test in panel.tests]
        yield "leads", Frame(tests, columns=Comparison._fields).drop(columns="users")
        yield "leads", figure(results, shown)


def tone(test: Comparison) -> str:
    return {1: "ahead", 0: "level", -1: "behind"}[test.sign()]


def by_panel(results: Results) -> list[Panel]:
    return [
        Panel(results.dataset_labels[setup.name], results.measure_labels[measure], tests)
        for setup in results.setups
        for measure in results.tested(setup)
        if (tests := against_ours(results, setup, measure))
    ]


def title(results: Results) -> str:
    return f"{results.labels.get(results.ours, 'Ours')} minus each rival"


def figure(results: Results, shown: list[Panel]) -> Figure:
    if not shown:
        return panels.empty(title(results), "No two algorithms could be compared.")
    compared = {test.baseline for panel in shown for test in panel.tests}
    rivals = [name for name in results.labels if name in compared]
    labels = [results.labels[name] for name in rivals]
    left, height = panels.inches(labels) + 0.12, panels.LINE * len(rivals) + 0.1
    for width in COLUMN, PAGE:
        rows = _rows(shown, max(1, int((width - left) / 1.15)))
        if len(rows) * (height + 0.6) + FOOT <= TALLEST:
            break
    across = (width - left) / max(map(len, rows))
    whole = panels.blank(width, len(rows) * (height + 0.6) + FOOT, title(results), CAPTION)
    for down, row in enumerate(rows):
        for at, panel in enumerate(row):
            top = 0.35 + down * (height + 0.6)
            axes = panels.place(whole, left + at * across, top, across - 0.18, height)
            axes.xaxis.set_major_locator(MaxNLocator(2, steps=panels.ROUND))
            panels.name(axes, f"{panel.dataset}: {panel.measure}")
            y = [rivals.index(test.baseline) for test in panel.tests]
            colours = [TONES[tone(test)] for test in panel.tests]
            means, lows, highs = np.array([[t.difference, t.low, t.high] for t in panel.tests]).T
            axes.hlines(range(len(rivals)), *panel.limits, "#EEEEEE", lw=0.6, zorder=0)
            axes.axvline(0, color=INK, lw=0.7)
            axes.hlines(y, lows, highs, colours, lw=1.5)
            axes.scatter(means, y, 10, colours, zorder=3)
            axes.set(xlim=panel.limits, ylim=(len(rivals) - 0.4, -0.6), yticks=[])
            axes.spines["left"].set_visible(False)
            if at == 0:
                axes.set_yticks(range(len(rivals)), labels)
                axes.tick_params("y", length=0)
    return whole


def _rows(shown: list[Panel], most: int) -> list[list[Panel]]:
    """A set-up's panels stay in one row if they fit, and short rows are joined."""
    rows: list[list[Panel]] = [[]]
    for dataset in dict.fromkeys(panel.tests[0].dataset for panel in shown):
        own = [panel for panel in shown if panel.tests[0].dataset == dataset]
        size = ceil(len(own) / ceil(len(own) / most))
        for start in range(0, len(own), size):
            if len(rows[-1]) + size > most:
                rows.append([])
            rows[-1] += own[start : start + size]
    return rows
