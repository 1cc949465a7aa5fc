"""Exhibit: how KUNN's accuracy depends on p_i, the exponent of the target item's count.

KUNN fixes p_i at −0.5, which holds popular items back whether or not that suits the dataset.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PositiveInt

from knnlab.papers import figure_files, table_files
from knnlab.schema import Section
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from knnlab.papers.material import Material
    from knnlab.report.results import Results
    from knnlab.report.table import Table

KUNN_P_I = -0.5
COLUMNS = ["dataset", "measure", "users", "p_i", "mean", "listed_count", "target_count"]


class Options(Section):
    p_i: list[Annotated[float, Field(ge=-2, le=2)]] = [-0.75, -0.25, 0, 0.25, 0.5]  # and KUNN's
    sample_users: PositiveInt = 3000


def files(study: Study, settings: Settings) -> list[str]:
    Options.model_validate(settings)
    return table_files("exponent") + figure_files("exponent")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    is_kunn = "kunn" in setup.entrants and setup.entrants["kunn"].model in ("KUNN", "knnlab.KUNN")
    return ["kunn"] if is_kunn and not setup.not_run else None


def record(material: Material, settings: Settings, folder: Path) -> None:
    import numpy as np

    from knnlab.evaluate.measures import parse
    from knnlab.evaluate.seeds import derived
    from knnlab.papers.exponent_sweep import ranking_at
    from knnlab.steps.io import write_json

    options, setup, rows = Options.model_validate(settings), material.setup, []
    measure = parse(setup.select_by[0], "recommend")
    seed = derived(material.seed, setup.name, "exponent")
    split = material.validation.sample(options.sample_users, seed)
    counts, depth = split.item_counts, min(measure.cutoff or 10, split.train.shape[1])
    if kunn := material.fitted("kunn", split.train):
        for p_i in sorted({KUNN_P_I, *options.p_i}):
            ranking = ranking_at(kunn, p_i - KUNN_P_I, split, depth)
            listed = np.average(counts, weights=ranking.exposure(depth))
            figures = measure.of(ranking).mean(), listed, counts[split.hits.indices].mean()
            values = setup.name, measure.name, len(split.users), p_i, *map(float, figures)
            rows.append(dict(zip(COLUMNS, values, strict=True)))
    write_json(folder / "rows.json", rows)


def show(results: Results, settings: Settings) -> dict[str, Table | Figure]:
    from knnlab.papers import exponent_report
    from knnlab.papers.recorded import rows_of

    setups = [setup for setup in results.setups if needs(results.study, setup, settings)]
    data = rows_of(results, "exponent", setups, COLUMNS)
    return {
        "exponent.pdf": exponent_report.figure(data, results),
        "exponent": exponent_report.table(data, results),
    }
