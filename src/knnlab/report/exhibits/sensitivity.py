"""Test scores over one parameter of an algorithm, with its others at their chosen values."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field, JsonValue, model_validator

from knnlab.config.description import Setup, Study
from knnlab.config.resolve import require_known
from knnlab.config.schema import Names
from knnlab.core.errors import InputError
from knnlab.core.section import Section
from knnlab.evaluate import grids, measures
from knnlab.evaluate.holdouts import Holdout
from knnlab.evaluate.measures import Measure
from knnlab.evaluate.outcome import Outcome
from knnlab.evaluate.significance import paired
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, Variation, figure_files, table_files
from knnlab.report.figures import panels, style
from knnlab.report.material import Material
from knnlab.report.results import Frame, Results
from knnlab.report.standard import tuning
from knnlab.report.tables.table import Row, Table

KEYS = ["dataset", "algorithm", "parameter", "measure", "value"]
COLUMNS = [*KEYS, "mean", "low", "high", "chosen"]
METHOD = (
    "Scores on the test data, with 95% intervals. On each split, the other parameters stay at the "
    "values that were chosen there. Nothing was chosen from these scores."
)
MARK: dict[str, Any] = {"color": "#DDDDDD", "lw": 5, "zorder": 0}


class Sweep(Section):
    algorithm: str
    parameter: str
    values: Annotated[list[JsonValue], Field(min_length=2)]
    measures: Names = []  # without any, the one that stands for each set-up

    @property
    def name(self) -> str:
        return re.sub(r"[^\w-]", "_", f"sensitivity_{self.algorithm}_{self.parameter}")

    @property
    def tried(self) -> dict[str, Variation]:
        """By each value as it is written in a table."""
        [grid] = grids.canonical({self.parameter: grids.with_numbers(self.values)})
        return {tuning.text(v): (self.algorithm, {self.parameter: v}) for v in grid[self.parameter]}

    def measured(self, setup: Setup) -> list[Measure]:
        """Those of the set-up's measures that are shown. An interval needs a value per user."""
        task = "recommend" if setup.kind == "ratings" else "classify"
        in_order = [name for name in setup.select_by if name in setup.measures] + setup.measures
        parsed = [measures.parse(name, task) for name in dict.fromkeys(in_order)]
        possible = [measure for measure in parsed if measure.per_user]
        asked = [name.rpartition(":")[2] for name in self.measures]
        return [m for m in possible if m.name in asked] if asked else possible[:1]

    def check(self, study: Study) -> None:
        require_known([self.algorithm], study.labels, "algorithm")
        shown = {measure.name for setup in study.setups for measure in self.measured(setup)}
        lacking = [name for name in self.measures if name.rpartition(":")[2] not in shown]
        if lacking or not shown:
            raise InputError(
                f"it cannot show {names.listed(lacking) or 'any measure'}. It takes measures that "
                "the study reports, and that have a value for each user."
            )


class Sensitivity(Exhibit):
    """The config gives one sweep, or a list of them."""

    sweeps: list[Sweep]

    @model_validator(mode="before")
    @classmethod
    def _listed(cls, written: object) -> object:
        several = written if isinstance(written, list) else [written]
        return {"sweeps": [Sweep.model_validate(one) for one in several]}

    @model_validator(mode="after")
    def _are_distinct(self) -> Self:
        if len({sweep.name for sweep in self.sweeps}) < len(self.sweeps):
            raise ValueError("two of its entries vary the same parameter. Join their `values`")
        return self

    def check(self, study: Study) -> None:
        for sweep in self.sweeps:
            sweep.check(study)

    def files(self, study: Study) -> list[str]:
        stems = [sweep.name for sweep in self._on(*study.run)]
        return table_files(*stems) + figure_files(*stems)

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        return [sweep.algorithm for sweep in self._on(setup)] or None

    def variations(self, setup: Setup) -> list[Variation]:
        return [variation for sweep in self._on(setup) for variation in sweep.tried.values()]

    def record(self, material: Material) -> Iterator[dict[str, object]]:
        """A chosen value that was not tried has a row without a score."""
        for sweep in self._on(material.setup):
            for measure in sweep.measured(material.setup):
                tried, chosen = sweep.tried, _chosen(material, sweep, measure)
                for value in dict.fromkeys([*tried, *chosen]):
                    outcomes = material.outcomes(*tried[value]) if value in tried else []
                    key = material.setup.name, sweep.algorithm, sweep.parameter, measure.name, value
                    cells = *key, *_estimate(material, outcomes, measure), chosen[value]
                    yield dict(zip(COLUMNS, cells, strict=True))

    def show(self, results: Results) -> Shown:
        recorded = results.recorded("sensitivity", COLUMNS)
        recorded = recorded.astype(dict.fromkeys(["mean", "low", "high"], float))
        for sweep in self._on(*results.setups):
            rows = recorded[recorded.algorithm == sweep.algorithm]
            rows = rows[rows.parameter == sweep.parameter]
            title = f"The sensitivity of {results.labels[sweep.algorithm]} to {sweep.parameter}"
            yield sweep.name, figure(results, sweep, rows, title)
            yield sweep.name, table(results, sweep, rows, title)

    def _on(self, *setups: Setup) -> list[Sweep]:
        """The sweeps that have something to show on any of these."""
        return [
            sweep
            for sweep in self.sweeps
            if any(sweep.algorithm in s.entrants and sweep.measured(s) for s in setups)
        ]


def _chosen(material: Material, sweep: Sweep, measure: Measure) -> Counter[str]:
    """On how many splits the study's own results have each value."""
    points = (
        outcome.defaults | tested.choices[tested.place_of(measure.name)]["parameters"]
        for outcome in material.outcomes(sweep.algorithm)
        for tested in outcome.splits.values()
    )
    values = [point[sweep.parameter] for point in points if sweep.parameter in point]
    tried = [changes[sweep.parameter] for _, changes in sweep.tried.values()]
    # As it is written among those that were tried, since 1 and 1.0 are one value.
    return Counter(tuning.text(tried[tried.index(v)] if v in tried else v) for v in values)


def _estimate(material: Material, outcomes: list[Outcome], measure: Measure) -> list[float | None]:
    """The mean as in the main table, and the ends of an interval as in the study's tests."""
    cases, values, overlap = list[np.ndarray](), list[np.ndarray](), 0.0
    for number, tested in (pair for outcome in outcomes for pair in outcome.splits.items()):
        split = material.splits[number]
        result = tested.result(split, measure.name)
        if not isinstance(split, Holdout):
            cases.append(split.dataset_users(split.users))
            values.append(measure.of(result))
        elif len(material.splits) == 1:
            cases.append(np.arange(len(split.y_test)))
            values.append(measure.by_row(result))
        else:
            cases.append(np.array([number]))
            values.append(measure.of(result))
            overlap += split.overlap / len(material.splits)
    if not values:
        return [None] * 3
    by_run = np.array([part.mean() for part in values])
    own, *_ = material.outcomes(outcomes[0].algorithm) or outcomes  # the one that was fitted twice
    is_seeded = measure.task == "recommend" and own.seed == "varied"
    _, case = np.unique(np.concatenate(cases), return_inverse=True)
    by_case = np.bincount(case, np.concatenate(values)) / np.bincount(case)
    test = paired(by_case, overlap, [by_run] if is_seeded else [])
    mean, margin = by_run.mean(), test.high - test.difference
    return [None if np.isnan(x) else round(x, 10) for x in (mean, mean - margin, mean + margin)]


def table(results: Results, sweep: Sweep, recorded: Frame, title: str) -> Table:
    is_tried = recorded.value.isin(sweep.tried)
    data = recorded[is_tried]
    rows: list[Row] = [
        [
            results.dataset_labels[row.dataset],
            results.measure_labels[row.measure],
            row.value,
            names.short(row.mean, 4) or "not run",
            " to ".join(filter(None, (names.short(end, 4) for end in (row.low, row.high)))),
            names.counted(row.chosen, "split") if row.chosen else "",
        ]
        for row in data.itertuples()
    ]
    notes = [METHOD]
    for dataset, block in recorded[~is_tried].groupby("dataset", sort=False):
        values = names.listed(sorted(block.value.unique(), key=panels.order))
        notes.append(f"Chosen on {results.dataset_labels[dataset]}, and not shown: {values}.")
    header = ["dataset", "measure", sweep.parameter, "mean", "95% interval", "chosen on"]
    return Table(title, data, header, rows, notes, keys=2, stub=3)


def figure(results: Results, sweep: Sweep, recorded: Frame, title: str) -> Figure:
    look = style.lines(results.labels, results.ours)[sweep.algorithm]
    key, caption = [(results.labels[sweep.algorithm], look)], METHOD
    if recorded.chosen.any():
        key.append(("chosen", MARK))
        caption += " A grey band marks each value that was chosen on some split."
    blocks = recorded.groupby(["dataset", "measure"], sort=False)
    titles = [results.dataset_labels[dataset] for (dataset, _), _ in blocks]
    whole, placed = panels.panels(titles, title, caption, key)
    for axes, ((_, measure), block) in zip(placed, blocks, strict=True):
        has_scale = not block.value.isin(sweep.tried).all()  # for a choice between two values
        x = block.value.map(panels.positions(axes, block.value, has_scale))
        is_scored = block["mean"].notna()
        axes.vlines(x, block.low, block.high, look["color"], lw=0.8)
        axes.plot(x[is_scored], block["mean"][is_scored], **look)
        for position in x[block.chosen > 0]:
            axes.axvline(position, **MARK)
        panels.fit_ticks(axes)
        axes.set(xlabel=sweep.parameter, ylabel=results.measure_labels[measure])
    return whole
