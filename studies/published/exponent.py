"""Exhibit: how KUNN's accuracy depends on p_i, the exponent of the target item's count.

KUNN fixes p_i at −0.5, which holds popular items back whether or not that suits the dataset.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field, PositiveInt
from scipy import sparse

from knnlab.config.description import Setup, Study
from knnlab.evaluate.measures import parse
from knnlab.evaluate.ranking import Ranking
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.splits import Split, of_users
from knnlab.extend import Exhibit, figure_files, table_files
from knnlab.recommend.base import Recommender
from knnlab.recommend.ranks import rank_targets
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.figures.style import COLOURS, COLUMN
from knnlab.report.material import Material
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Row, Table, best_in_bold

KUNN_P_I = -0.5
METHOD = (
    "KUNN at its chosen neighbourhood sizes, with only p_i changed. A higher p_i favours popular "
    "items. Measured on the first split's first validation split, so no test data is used."
)
COLUMNS = ["dataset", "measure", "users", "p_i", "mean", "listed_count", "target_count"]


class Exponent(Exhibit):
    p_i: list[Annotated[float, Field(ge=-2, le=2)]] = [-0.75, -0.25, 0, 0.25, 0.5]  # and KUNN's
    sample_users: PositiveInt = 3000

    def files(self, study: Study) -> list[str]:
        return table_files("exponent") + figure_files("exponent")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        entrant = setup.entrants.get("kunn")
        is_kunn = entrant is not None and entrant.model in ("KUNN", "knnlab.KUNN")
        return ["kunn"] if is_kunn and not setup.not_run else None

    def record(self, material: Material) -> list[dict[str, object]]:
        setup, rows = material.setup, []
        measure = parse(setup.select_by[0], "recommend")
        seed = derived(material.seed, setup.name, "exponent")
        split = material.validation.sample(self.sample_users, seed)
        counts, depth = split.item_counts, min(measure.cutoff or 10, split.train.shape[1])
        if kunn := material.fitted("kunn", split.train):
            for p_i in sorted({KUNN_P_I, *self.p_i}):
                ranking = ranking_at(kunn, p_i - KUNN_P_I, split, depth)
                listed = np.average(counts, weights=ranking.exposure(depth))
                figures = measure.of(ranking).mean(), listed, counts[split.hits.indices].mean()
                values = setup.name, measure.name, len(split.users), p_i, *map(float, figures)
                rows.append(dict(zip(COLUMNS, values, strict=True)))
        return rows

    def show(self, results: Results) -> Shown:
        data = results.recorded("exponent", COLUMNS)
        yield "exponent", figure(data, results)
        yield "exponent", table(data, results)


@dataclass
class Rescaled:
    model: Recommender
    weight: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.model.scores(users) * self.weight

    def scores_new(self, histories: sparse.csr_array) -> np.ndarray:
        return self.model.scores_new(histories) * self.weight


def ranking_at(model: Recommender, shift: float, split: Split, depth: int) -> Ranking:
    """The ranking by s(u, i) · c(i)^shift. Only the split's test users get a top list.

    c(i)^p_i is a factor of the whole of s(u, i) and changes nobody's neighbours, so one fit serves.
    """
    weight = (np.maximum(split.item_counts, 1.0) ** shift).astype(np.float32)
    is_tested = np.isin(np.arange(split.train.shape[0]), split.users)
    known, are_new = of_users(split.known, is_tested), split.shown is not None
    ranks = rank_targets(Rescaled(model, weight), known, split.targets, depth, are_new)
    top = np.full((len(split.listed), depth), -1)
    top[is_tested[split.listed]] = ranks.top[0]
    return Ranking(split, ranks.above[0], ranks.tied[0], top)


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
    rows = max(len(datasets), 1)
    figure = Figure((COLUMN, 0.8 + 1.15 * rows))
    panels = figure.subplots(rows, 2, sharex=True, squeeze=False)
    for (left, right), ((dataset, measure), block) in zip(panels, datasets, strict=False):
        left.plot(block.p_i, block["mean"], color=COLOURS[4], marker="o", markersize=4)
        left.set(title=results.dataset_labels[dataset], ylabel=results.measure_labels[measure])
        left.set_ylim(0, 1.1 * block["mean"].max() or 1)
        lists = {"color": COLOURS[3], "marker": "s", "markersize": 4, "label": "top lists"}
        right.plot(block.p_i, block.listed_count, **lists)
        right.axhline(block.target_count.iloc[0], color=COLOURS[0], linestyle="--", label="targets")
        right.set(ylabel="mean c(i)", ylim=(0, None))
        for axes in left, right:
            axes.axvline(KUNN_P_I, color="black", linewidth=0.7, linestyle=":")
            axes.grid(axis="y")
    figure.legend(*panels[0, 1].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    for axes in panels[-1]:
        axes.set_xlabel("p_i")
    figure.set_label(f"Accuracy and popularity against p_i (dotted: KUNN). {METHOD}")
    return figure
