"""Exhibit: AUC (AMAN) as Section 5.1 prints it, and with each user's candidates in place of |I|."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from knnlab.papers import leaves_one_out, table_files
from knnlab.study.description import Settings, Setup, Study

if TYPE_CHECKING:
    import numpy as np

    from knnlab.evaluate.ranking import Ranking
    from knnlab.papers.material import Material
    from knnlab.report.results import Results
    from knnlab.report.table import Table

AUC = "auc_aman"
KEYS = ["dataset", "algorithm", "known_items"]
READINGS = ["as_printed", "by_candidates"]


def files(study: Study, settings: Settings) -> list[str]:
    return table_files("auc_reading")


def needs(study: Study, setup: Setup, settings: Settings) -> list[str] | None:
    return list(setup.entrants) if leaves_one_out(setup) and AUC in setup.measures else None


def by_candidates(ranking: Ranking) -> np.ndarray:
    """(n − r) / (n − 1), with n the items that have a training preference, less the user's own."""
    import numpy as np

    split = ranking.split
    n = np.count_nonzero(split.item_counts) - np.diff(split.train.indptr)[split.users]
    return (n - (ranking.above + 1 + ranking.tied / 2)) / np.maximum(n - 1, 1)


def record(material: Material, settings: Settings, folder: Path) -> None:
    from knnlab.evaluate.measures import parse
    from knnlab.papers.pop_protocols import pop_ranking
    from knnlab.steps.io import write_json

    runs = {(name, "excluded"): material.rankings(name, AUC) for name in material.setup.entrants}
    if "pop" in material.setup.entrants:
        runs["pop", "ranked"] = {n: pop_ranking(s, "ranked") for n, s in material.splits.items()}
    as_printed = parse(AUC, "recommend").of
    rows = [
        {"dataset": material.setup.name, "algorithm": algorithm, "known_items": known_items}
        | {"split": number, "as_printed": float(as_printed(ranking).mean())}
        | {"by_candidates": float(by_candidates(ranking).mean())}
        for (algorithm, known_items), rankings in runs.items()
        for number, ranking in rankings.items()
    ]
    write_json(folder / "rows.json", rows)


def show(results: Results, settings: Settings) -> dict[str, Table]:
    from knnlab.papers.recorded import printed_figure, rows_of
    from knnlab.report import names
    from knnlab.report.table import Table

    setups = [s for s in results.setups if needs(results.study, s, settings) is not None]
    rows = rows_of(results, "auc_reading", setups, KEYS + READINGS)
    orders = {"dataset": list(results.dataset_labels), "algorithm": list(results.labels)}
    rows = rows.sort_values(list(orders), key=lambda c: c.map(orders[c.name].index), kind="stable")
    data = rows.groupby(KEYS, sort=False)[READINGS].mean().reset_index()
    data["paper_mean"] = [
        printed_figure(results, row.dataset, AUC, row.algorithm) for row in data.itertuples()
    ]
    shown = [
        [
            results.dataset_labels[dataset],
            results.labels[algorithm] + (", known items ranked" if known == "ranked" else ""),
            *map(names.short, figures),
        ]
        for dataset, algorithm, known, *figures in data.itertuples(index=False)
    ]
    header = ["dataset", "algorithm", "formula as printed", "over candidates", "paper"]
    notes = [
        "The paper's formula is (|I| − r) / (|I| − 1) for a target at rank r, and Table 3 uses it. "
        "The other reading puts the user's candidates in place of |I|: the items with any training "
        "preference, less the user's own. Both come from the same ranks.",
        "That reading was found by trying nine on one split of MovieLens for one that fits the "
        "paper's figures. It is a likely cause of the gap, and no proof of what the authors did.",
    ]
    return {"auc_reading": Table("AUC (AMAN) under two readings", data, header, shown, notes)}
