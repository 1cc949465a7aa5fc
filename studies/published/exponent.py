"""Exhibit: how KUNN's accuracy depends on p_i, the exponent of the target item's count.

KUNN fixes p_i at −0.5, which holds popular items back whether or not that suits the dataset.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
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
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Results

from . import exponent_report
from .exponent_report import KUNN_P_I

COLUMNS = ["dataset", "measure", "users", "p_i", "mean", "listed_count", "target_count"]


class Exponent(Exhibit):
    p_i: list[Annotated[float, Field(ge=-2, le=2)]] = [-0.75, -0.25, 0, 0.25, 0.5]  # and KUNN's
    sample_users: PositiveInt = 3000

    def files(self, study: Study) -> list[str]:
        return table_files("exponent") + figure_files("exponent")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        is_kunn = "kunn" in setup.entrants and setup.entrants["kunn"].model in (
            "KUNN",
            "knnlab.KUNN",
        )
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
        yield "exponent", exponent_report.figure(data, results)
        yield "exponent", exponent_report.table(data, results)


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
