"""Exhibit: AUC (AMAN) as Section 5.1 prints it, and with each user's candidates in place of |I|."""

import numpy as np

from knnlab.config.description import Setup, Study
from knnlab.evaluate.measures import parse
from knnlab.evaluate.ranking import Ranking
from knnlab.extend import Exhibit, Table, table_files
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Results

from .pop_protocols import leaves_one_out, pop_ranking

AUC = "auc_aman"
KEYS = ["dataset", "algorithm", "known_items"]
READINGS = ["as_printed", "by_candidates"]
NOTES = [
    "The paper's formula is (|I| − r) / (|I| − 1) for a target at rank r, and Table 3 uses it. "
    "The other reading puts the user's candidates in place of |I|: the items with any training "
    "preference, less the user's own. Both come from the same ranks.",
    "That reading was found by trying nine on one split of MovieLens for one that fits the "
    "paper's figures. It is a likely cause of the gap, and no proof of what the authors did.",
]


class AucReading(Exhibit):
    def files(self, study: Study) -> list[str]:
        return table_files("auc_reading")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        return list(setup.entrants) if leaves_one_out(setup) and AUC in setup.measures else None

    def record(self, material: Material) -> list[dict[str, object]]:
        runs = {
            (name, "excluded"): material.rankings(name, AUC) for name in material.setup.entrants
        }
        if "pop" in material.setup.entrants:
            runs["pop", "ranked"] = {
                n: pop_ranking(s, "ranked") for n, s in material.splits.items()
            }
        as_printed = parse(AUC, "recommend").of
        return [
            {"dataset": material.setup.name, "algorithm": algorithm, "known_items": known_items}
            | {"split": number, "as_printed": float(as_printed(ranking).mean())}
            | {"by_candidates": float(by_candidates(ranking).mean())}
            for (algorithm, known_items), rankings in runs.items()
            for number, ranking in rankings.items()
        ]

    def show(self, results: Results) -> Shown:
        rows = results.recorded("auc_reading", KEYS + READINGS)
        orders = {"dataset": list(results.dataset_labels), "algorithm": list(results.labels)}
        rows = rows.sort_values(
            list(orders), key=lambda c: c.map(orders[c.name].index), kind="stable"
        )
        data = rows.groupby(KEYS, sort=False)[READINGS].mean().reset_index()
        data["paper_mean"] = [
            results.printed_figure(row.dataset, AUC, row.algorithm) for row in data.itertuples()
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
        yield "auc_reading", Table("AUC (AMAN) under two readings", data, header, shown, NOTES)


def by_candidates(ranking: Ranking) -> np.ndarray:
    """(n − r) / (n − 1), with n the items that have a training preference, less the user's own."""
    split = ranking.split
    n = np.count_nonzero(split.item_counts) - np.diff(split.train.indptr)[split.users]
    return (n - (ranking.above + 1 + ranking.tied / 2)) / np.maximum(n - 1, 1)
