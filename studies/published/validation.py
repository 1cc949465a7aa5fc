"""Exhibit: whether our search does each baseline justice, judged on validation data alone."""

from knnlab.config.description import Setup, Study
from knnlab.evaluate import fitting, measures, models, spaces
from knnlab.evaluate.seeds import derived
from knnlab.extend import Exhibit, Table, table_files
from knnlab.report import names
from knnlab.report.exhibits.base import Shown
from knnlab.report.material import Material
from knnlab.report.results import Results
from knnlab.report.standard.trials import scored

KEYS = ["dataset", "measure", "algorithm"]


class Validation(Exhibit):
    authors: dict[str, str]  # a tuned algorithm: the one that has its authors' parameters

    def files(self, study: Study) -> list[str]:
        return table_files("validation")

    def needs(self, study: Study, setup: Setup) -> list[str] | None:
        pairs = self.authors.items()
        return [theirs for ours, theirs in pairs if {ours, theirs} <= setup.entrants.keys()] or None

    def record(self, material: Material) -> list[dict[str, object]]:
        setup, split = material.setup, material.validation
        if isinstance(users := setup.search["sample_users"], int):  # the same that the search saw
            split = split.sample(users, derived(material.seed, setup.name, 1, "sample", 0))
        measure, rows = measures.parse(setup.select_by[0], "recommend"), []
        for ours, theirs in self.authors.items():
            if (entrant := setup.entrants.get(theirs)) and material.rankings(theirs, measure.name):
                point = spaces.only_point(entrant.grid, entrant.space)
                [ranking] = fitting.results(models.load(entrant.model), [point], split, 0)
                row = setup.name, measure.name, ours, float(measure.of(ranking).mean())
                rows.append(dict(zip([*KEYS, "authors"], row, strict=True)))
        return rows

    def show(self, results: Results) -> Shown:
        trials = scored(results)
        best = trials[trials.split == 1].groupby(KEYS).score.max().reset_index(name="tuned")
        data = results.recorded("validation", [*KEYS, "authors"]).merge(best)
        rows = [
            [
                results.dataset_labels[row.dataset],
                results.labels[row.algorithm],
                names.short(row.authors, 4),
                names.short(row.tuned, 4),
                f"{row.tuned / row.authors - 1:+.1%}".replace("-", "−") if row.authors else "",
            ]
            for row in data.itertuples()
        ]
        header = ["dataset", "algorithm", "authors' parameters", "tuned here", "gain"]
        note = (
            "The score that steers the search, on its own validation users. No test data is used."
        )
        yield "validation", Table("Tuned baselines on validation data", data, header, rows, [note])
