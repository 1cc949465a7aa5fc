"""Recall on the targets that a user has had before, and on the others, under `include_seen`."""

import numpy as np
from pydantic import PositiveInt

from knnlab.config.description import Setup, Study
from knnlab.report import names
from knnlab.report.exhibits.base import Exhibit, Shown, table_files
from knnlab.report.material import Material
from knnlab.report.results import Frame, Results
from knnlab.report.tables.table import Table

KINDS = "repeats", "first purchases"
KEYS = ["dataset", "algorithm", "targets"]


class RepeatRecall(Exhibit):
    k: PositiveInt = 10

    def files(self, study: Study) -> list[str]:
        return table_files("repeats")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        return list(setup.entrants) if setup.protocol.get("include_seen") else None

    def record(self, material: Material) -> list[dict[str, object]]:
        rows = []
        for name in material.setup.entrants:
            for ranking in material.rankings(name, f"recall@{self.k}").values():
                split = ranking.split
                found = ((self.k - ranking.above) / (ranking.tied + 1)).clip(0, 1)
                is_repeat, n = split.is_in(split.hits.multiply(split.known)), len(split.users)
                repeats = np.bincount(split.owners, is_repeat, n)
                totals = repeats, split.relevant - repeats  # with those that cannot be ranked
                for kind, is_own, total in zip(KINDS, (is_repeat, ~is_repeat), totals, strict=True):
                    hits = np.bincount(split.owners, found * is_own, n)
                    recall = hits[total > 0] / total[total > 0]
                    if len(recall):
                        keys = dict(zip(KEYS, (material.setup.name, name, kind), strict=True))
                        rows.append(keys | {"users": len(recall), "recall": recall.mean()})
        return rows

    def show(self, results: Results) -> Shown:
        recorded = results.recorded("repeats", [*KEYS, "users", "recall"])
        data: Frame = recorded.groupby(KEYS, sort=False).mean().reset_index()
        found = data.set_index(KEYS).recall
        rows = [
            [setup.label, results.labels[name]]
            + [names.short(found.get((setup.name, name, kind), np.nan)) for kind in KINDS]
            for setup in results.setups
            for name in results.ran(setup)
            if setup.name in {*data.dataset}
        ]
        note = (
            "A target is a repeat if the user's history holds its item. Each column is a mean over "
            "the users who have such a target, and both read the same lists."
        )
        title = f"Recall@{self.k} on repeats and on first purchases"
        yield "repeats", Table(title, data, ["dataset", "algorithm", *KINDS], rows, [note], stub=2)
