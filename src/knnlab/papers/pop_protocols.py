"""Exhibit: pop with the user's known items left out of the ranking, and left in it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.papers import leaves_one_out, table_files
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    from knnlab.evaluate.ranking import Ranking
    from knnlab.evaluate.splits import Split
    from knnlab.papers.material import Material
    from knnlab.report.results import Results
    from knnlab.report.table import Table

KEYS = ["dataset", "measure", "known_items"]


def files(study: Study, settings: Settings) -> list[str]:
    return table_files("pop_protocols")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return [] if leaves_one_out(setup) else None


def pop_ranking(split: Split, known_items: str) -> Ranking:
    """pop's ranks, with the known items "excluded" or "ranked"."""
    from scipy import sparse

    from knnlab.evaluate.ranking import Ranking
    from knnlab.recommend.popularity import Popularity
    from knnlab.recommend.ranks import rank_targets

    hidden = split.train if known_items == "excluded" else sparse.csr_array(split.train.shape)
    ranks = rank_targets(Popularity().fit(split.train), hidden, split.targets)
    return Ranking(split, ranks.above[0], ranks.tied[0])


def record(material: Material, settings: Settings, folder: Path) -> None:
    from knnlab.evaluate.measures import parse
    from knnlab.steps.io import write_json

    measures = [parse(name, "recommend") for name in material.setup.measures]
    rows = [
        {"dataset": material.setup.name, "measure": measure.name, "known_items": known_items}
        | {"split": number, "value": float(measure.of(ranking).mean())}
        for number, split in material.splits.items()
        for known_items in ("excluded", "ranked")
        for ranking in [pop_ranking(split, known_items)]
        for measure in measures
        if not measure.needs_lists
    ]
    write_json(folder / "rows.json", rows)


def show(results: Results, settings: Settings) -> dict[str, Table]:
    from knnlab.papers.recorded import printed_figure, rows_of
    from knnlab.report import names
    from knnlab.report.table import Table

    setups = [setup for setup in results.setups if leaves_one_out(setup)]
    rows = rows_of(results, "pop_protocols", setups, [*KEYS, "value"])
    means = rows.groupby(KEYS, sort=False).value.mean().rename("mean").reset_index()
    shown = [
        [
            results.dataset_labels[dataset],
            results.measure_labels[measure],
            *map(names.short, block["mean"]),
            names.short(printed_figure(results, dataset, measure, "pop")),
        ]
        for (dataset, measure), block in means.groupby(KEYS[:2], sort=False)
    ]
    by_measure = means.measure.factorize()[0].argsort(kind="stable")
    header = ["dataset", "measure", "known items excluded", "known items ranked", "paper"]
    note = (
        "The paper's protocol excludes a user's known items from the ranking, and so does Table 3."
    )
    title = "pop, with and without the user's known items"
    return {"pop_protocols": Table(title, means.iloc[by_measure], header, shown, [note])}
